/* A job as a lane sees it: a checked request, where its arrays are, and how it ended. */
#ifndef DAEMON_WORK_H
#define DAEMON_WORK_H

#include "daemon/backend.h"
#include "daemon/blame.h"
#include "daemon/scheduler.h"
#include "proto/spool.h"
#include "proto/wire.h"

#include <sys/queue.h>

/* Bounds a job's inline arrays, each aligned. */
#define WORK_INLINE_BYTES ((size_t)2 * WIRE_INLINE_BYTES + (size_t)SLOTS * 256)

typedef struct work {
    request request;
    task task;
    progress progress;
    spool inputs;  /* copies of the inline ones, or the whole message that brought them */
    spool outputs; /* the inline ones, then `info`, then `found` */
    size_t input_bytes, output_bytes; /* of the inline arrays, each aligned */
    double expires; /* on the clock of vigil_now; 0: never. It is not started after that. */
    fault fault;    /* its code is 0 if each problem's `info` is set */

    bid bid;
    mark mark;
    TAILQ_ENTRY(work) in_list;
} work;

TAILQ_HEAD(work_list, work);

/* Makes the task of w->request, and copies the inline inputs unless w->inputs has the message.
 * `placed` has the views of the other arrays. */
int work_prepare(work *w, const view placed[SLOTS], fault *f);
/* The task to run, with its results zeroed so that no byte of an earlier job can come back. If
 * there is a `room`, its inline arrays are there until work_end. They can be large, so a lane
 * calls these two. */
task work_begin(work *w, char *room);
void work_end(work *w, const task *done, const char *room);
/* Readies it for another request. */
void work_reset(work *w);
void work_free(work *w);

static inline size_t work_bytes(const work *w)
{
    return spool_size(&w->inputs) + spool_size(&w->outputs);
}

static inline bool work_is_empty(const work *w)
{
    return w->request.n == 0 || w->request.count == 0;
}

/* How many entries `info` has, and `found`. */
static inline int64_t work_problems(const work *w)
{
    return work_is_empty(w) ? 0 : request_members(&w->request);
}

#endif
