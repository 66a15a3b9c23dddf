/* Finds the job that ends serving processes, and slows its user down. It has no I/O and no clock:
 * times are the caller's, in seconds. docs/daemon.md describes the policy. */
#ifndef DAEMON_BLAME_H
#define DAEMON_BLAME_H

#include "proto/request.h"

#include <sys/types.h>

enum { BLAME_SUSPECTS = 256, BLAME_OFFENDERS = 64, BLAME_SHAPES = 16 };

/* What tells a job when its client sends it again. */
typedef struct mark {
    uint64_t key, shape;
    uid_t uid;
    pid_t pid;
    int64_t party; /* who is slowed down for it */
    bool proven;   /* its connection has had a job of this shape end well */
    bool alone;    /* it is a suspect's rerun */
} mark;

/* The shapes of a connection's jobs that have ended well. All zeros is an empty one. */
typedef struct history {
    uint64_t shapes[BLAME_SHAPES];
} history;

typedef struct crash {
    const mark *running;
    int count;
    const mark *accused; /* the one of them that met the error first, or hung; or NULL */
    bool faulted;        /* false: it was killed from outside */
} crash;

typedef struct suspect {
    mark job;
    double expires;
    double wait; /* from a restart until it may run */
    int kills;   /* from outside, while it ran alone */
    bool guilty, rerunning;
} suspect;

typedef struct offender {
    int64_t party;
    int doubts, offences;
    double last, paused_until;
} offender;

/* All zeros is an empty one. */
typedef struct casebook {
    suspect suspects[BLAME_SUSPECTS];
    int suspect_count;
    offender offenders[BLAME_OFFENDERS];
    double restarted; /* when suspects were last named */
    double calm_from; /* no job waits after this */
} casebook;

typedef struct verdict {
    bool guilty; /* the job gets the error, and does not run */
    double not_before;
} verdict;

/* `owner` is the daemon's own user, who is judged process by process, having often no neighbour. */
mark blame_mark(uid_t uid, pid_t pid, uid_t owner, const request *r, const history *h);
void blame_remember(history *h, const mark *job);
/* Once a new serving process is ready. Returns the job that the crash has proved guilty, if any. */
const mark *blame_review(casebook *book, const crash *c, double now);
/* For each job that arrives. Sets job->alone. */
verdict blame_judge(casebook *book, mark *job, bool is_long, double now);
/* For a job with `alone` that has ended, or was dropped, without a crash. */
void blame_acquit(casebook *book, const mark *job);

#endif
