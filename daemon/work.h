/* A job as a lane sees it: a checked request, where its arrays are, and how it ended. */
#ifndef DAEMON_WORK_H
#define DAEMON_WORK_H

#include "daemon/backend.h"
#include "daemon/blame.h"
#include "daemon/scheduler.h"
#include "proto/spool.h"
#include "proto/wire.h"

#include <sys/queue.h>

/* Bounds a payload's inline arrays, each aligned. */
#define WORK_INLINE_BYTES ((size_t)2 * WIRE_INLINE_BYTES + (size_t)SLOTS * 256)

typedef struct work {
    request request;
    task task;
    progress progress;
    /* The inline inputs, then the inline outputs, then `info`, then `found`. */
    spool payload;
    size_t outputs_at, info_at;
    double expires; /* on the clock of vigil_now; 0: never. It is not started after that. */
    fault fault;    /* its code is 0 if each problem's `info` is set */

    bid bid;
    mark mark;
    TAILQ_ENTRY(work) in_list;
} work;

TAILQ_HEAD(work_list, work);

/* Lays out the inline arrays of w->request, and copies in the inputs. `placed` has the views of
 * the other arrays. */
int work_prepare(work *w, const view placed[SLOTS], fault *f);
/* Zeroes `info`, `found`, and the outputs among `arrays`: the payload, or a lane's copy of its
 * arrays. They can be large, so the lane does it. */
void work_clear(work *w, char *arrays);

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
