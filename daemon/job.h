/* A solve, an add or a copy, from its request to its reply. */
#ifndef DAEMON_JOB_H
#define DAEMON_JOB_H

#include "daemon/connection.h"
#include "daemon/session.h"

typedef struct job job;

typedef struct job_desk {
    engine *engine;
    memory *memory;
    eigmux_status_info *status; /* where finished jobs are counted */
    casebook *casebook;
    uid_t owner;
    struct work_list delayed; /* by blame_judge, or while memory is being unpinned */
    int delayed_count;
    uv_timer_t alarm;        /* for the first of those that is due */
    SLIST_HEAD(, job) spare; /* kept, so that a warm job allocates nothing */
    int spare_count;
} job_desk;

/* The caller sets the members up to `casebook`. */
void job_desk_start(job_desk *desk, uv_loop_t *loop);
/* After a result of 0 the job answers the request, perhaps already. */
int job_start(job_desk *desk, connection *c, int64_t id, const request *r, fault *f);
/* For a job that a pool hands back. */
void job_finish(work *w);
/* For the ticket of a job. */
bool job_is_queued(ticket *t);
/* Sets the stage and percent of a `progress` notification. */
void job_describe(ticket *t, request *notification);

#endif
