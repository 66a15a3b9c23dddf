/* Decides which job a device runs next. It has no I/O, no lock, no clock and allocates nothing:
 * times are the caller's, in seconds. A call takes O(users with a job in hand + lanes + log
 * connections). docs/daemon.md describes the policy. */
#ifndef DAEMON_SCHEDULER_H
#define DAEMON_SCHEDULER_H

#include "daemon/share.h"

/* A job, as it asks for a lane. The caller sets the first four members. */
typedef struct bid {
    share *share; /* its connection's */
    int64_t cost;
    length length;
    bool alone; /* nothing else may run beside it */

    bool queued;
    bool deferred; /* it has lacked memory, and not yet found it */
    uint64_t arrival, start, ends_seen;
    TAILQ_ENTRY(bid) in_queue;
} bid;

typedef struct scheduler {
    share root;
    int lanes, long_lanes;
    int queued, running[LENGTHS];
    _Atomic int64_t backlog; /* the cost of the jobs in hand; any thread may read it */
    double busy, busy_since; /* seconds with a job running, before the current stretch */
    uint64_t serial;
    uint64_t ends[LENGTHS]; /* counts the events after which a job that lacked memory tries again */

    /* The job for which others must make way, since it lacked memory or runs alone. They go on
     * starting until its `elders`, the jobs that ran at serial `claimed`, have ended. */
    bid *claimant;
    uint64_t claimed;
    int elders;
    struct bid_queue next_claimants;
    double others_turn; /* the instant at which a long loner ended */
} scheduler;

void scheduler_init(scheduler *s, int lanes);

void scheduler_submit(scheduler *s, bid *b, double now);
/* For a job that is queued. */
void scheduler_withdraw(scheduler *s, bid *b, double now);
/* The job to start now, or NULL. Call it until it gives NULL after each of the other calls. */
bid *scheduler_next(scheduler *s, double now);

/* A job that was started has found its memory. Only one that was deferred needs to say so. */
void scheduler_admit(scheduler *s, bid *b, double now);
/* It found its memory in use by other jobs, so it gives up its lane. Its user starts no other job
 * of that length until it has been admitted. */
void scheduler_defer(scheduler *s, bid *b, double now);
void scheduler_finish(scheduler *s, bid *b, double now);

/* Seconds in which any job was running. */
double scheduler_busy(const scheduler *s, double now);
/* Whether a job that may run on either device should prefer `one`. */
bool scheduler_is_lighter(const scheduler *one, const scheduler *other);

#endif
