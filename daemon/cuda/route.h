/* A way to solve. Which one serves a request depends on nothing but it and the device. */
#ifndef DAEMON_CUDA_ROUTE_H
#define DAEMON_CUDA_ROUTE_H

#include "daemon/cuda/lane.h"

typedef struct route {
    const char *name;
    bool (*serves)(const backend_lane *lane, const request *r);
    /* How many of a batch's problems it takes at once, and the workspace for so many. */
    int (*measure)(backend_lane *lane, const request *r, int *at_once, size_t *bytes, fault *f);
    /* Solves the task's first `count` problems, and sets their t->info. */
    int (*solve)(backend_lane *lane, const task *t, int count, fault *f);
} route;

extern const route fused_route, onchip_route, twostage_route, cusolver_route;

#endif
