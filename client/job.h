/* A solve, an add or a copy, from sending it to its result, across restarts of the daemon. */
#ifndef CLIENT_JOB_H
#define CLIENT_JOB_H

#include "client/stage.h"

struct eigmux_job {
    exchange exchange; /* first, so that the link's pointer is ours too */
    outcome outcome;
    stage stage;
    eigmux *mux;
    double deadline;
    int *info;
    int64_t *found;
    int64_t epoch; /* of the serving process that it was last sent to */
    int deliveries;
    bool canceled, ended;
    LIST_ENTRY(eigmux_job) in_channel;
};

/* The caller then fills in stage.request and stage.arrays, and calls job_plan. */
void job_init(eigmux_job *j, method m);
/* A job with no elements has then ended, and needs no daemon. */
int job_plan(eigmux_job *j, fault *f);
/* Ends a job that was never sent, with `cause` as its result, which is returned. */
int job_refuse(eigmux_job *j, const fault *cause);

/* These need the lock of `mux`. */

/* After a failure the job has ended. */
int job_start(eigmux_job *j, eigmux *mux, fault *f);
void job_cancel(eigmux_job *j);
/* Returns once the job has ended. */
void job_settle(eigmux_job *j);

/* Of a job that has ended. Keeps its route for eigmux_last_route. */
int job_result(const eigmux_job *j, fault *f);

#endif
