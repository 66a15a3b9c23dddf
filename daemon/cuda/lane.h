/* A lane's stream and handles. */
#ifndef DAEMON_CUDA_LANE_H
#define DAEMON_CUDA_LANE_H

#include "daemon/cuda/error.h"
#include "daemon/cuda/kernels/kernels.h"

/* The most problems that a route takes at once. */
enum { LANE_MEMBERS = 16384 };

/* Pinned memory, for what the host must read. */
typedef struct mail {
    struct {
        findings findings;
        int minor;
    } first; /* as they lie in the workspace of a single problem */
    int32_t info[LANE_MEMBERS];
} mail;

/* What cuSOLVER asks for, on the device and on the host. */
typedef struct scratch {
    void *memory, *host_memory;
    size_t bytes, host_bytes;
} scratch;

struct backend_lane {
    cudaStream_t stream;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    int multiprocessors;
    bool runs_own_kernels;
    mail *mail;

    /* For the request that was last measured. The scratch's `memory` is in its workspace. */
    int at_once;
    scratch scratch;
};

int cuda_lane_open(int device, backend_lane **lane, fault *f);
void cuda_lane_close(backend_lane *lane);
/* Sets lane->scratch. Its host memory only grows. */
int cuda_lane_plan_scratch(backend_lane *lane, scratch needed, fault *f);

/* Both take a launch's result. After a failure nothing is left running on the stream. */
int cuda_lane_check(backend_lane *lane, cudaError_t launched, const char *what, fault *f);
int cuda_lane_finish(backend_lane *lane, cudaError_t launched, const char *what, fault *f);
/* Waits for a solve whose last kernel writes to lane->mail->info, and sets t->info. */
int cuda_lane_collect(backend_lane *lane, cudaError_t launched, const task *t, int count, fault *f);

#endif
