/* Memory that the supervisor shares with each serving process in turn: what every thread is
 * running, which outlasts a crash, and what earlier crashes have shown. */
#ifndef DAEMON_LEDGER_H
#define DAEMON_LEDGER_H

#include "daemon/blame.h"
#include "proto/fault.h"

/* 64 lanes on each of 64 devices and the CPU, the loop, and the thread for chores. */
enum { LEDGER_POSTS = 65 * 64 + 2 };

/* One thread's. */
typedef struct post {
    _Alignas(64) _Atomic uint64_t turn; /* odd while it is at work */
    _Atomic double allowance;           /* seconds; see estimate.h */
    mark job;                           /* a key of 0: a chore */
} post;

typedef struct ledger {
    _Atomic uint64_t heartbeat; /* the loop's ticks */
    _Atomic int post_count;
    _Atomic int accused; /* 1 + the post that first met a sticky error or hung, or 0 */
    bool faulted;        /* the last serving process was not just killed from outside */
    int64_t restarts;
    casebook casebook;
    post posts[LEDGER_POSTS];
} ledger;

/* For the supervisor. The serving process inherits `fd`. */
int ledger_create(ledger **l, int *fd, fault *f);
/* Whether any client's job is running, or was when the serving process ended. */
bool ledger_has_job(const ledger *l);

/* For the serving process, which has one ledger. */
int ledger_inherit(int fd, ledger **l, fault *f);
/* Judges the end of the process before, and clears its posts. Precedes every ledger_enter. */
void ledger_review(ledger *l, double now);
/* These are about the calling thread. `job` is NULL for a chore. */
void ledger_enter(const mark *job, double allowance);
void ledger_leave(void);
void ledger_accuse(void);

#endif
