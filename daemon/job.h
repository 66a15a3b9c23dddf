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
    SLIST_HEAD(, job) spare;    /* kept, so that a warm job allocates nothing */
    int spare_count;
} job_desk;

/* After a result of 0 the job answers the request, perhaps already. */
int job_start(job_desk *desk, connection *c, int64_t id, const request *r, fault *f);
/* For a job that a pool hands back. */
void job_finish(work *w);
/* "queued" or "running", for the ticket of a job. */
const char *job_stage(ticket *t);

#endif
