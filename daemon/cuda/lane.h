/* A lane's stream and handles. */
#ifndef DAEMON_CUDA_LANE_H
#define DAEMON_CUDA_LANE_H

#include "daemon/cuda/error.h"
#include "daemon/cuda/kernels/kernels.h"
#include "daemon/cuda/replay.h"
#include "proto/vigil.h"

/* The most problems that a route takes at once. */
enum { LANE_MEMBERS = 16384 };

#define LANE_OWN_BYTES ((size_t)6 << 20)

/* Pinned memory, for what the host must read. */
typedef struct mail {
    struct {
        findings findings;
        int minor;
    } first; /* as they lie in the workspace of a single problem */
    window selected;
    verdict verdicts[LANE_MEMBERS];
} mail;

/* What cuSOLVER asks for, on the device and on the host. */
typedef struct scratch {
    void *memory, *host_memory;
    size_t bytes, host_bytes;
} scratch;

typedef enum urgency { LONG_JOB, MIDDLING_JOB, SHORT_JOB, URGENCIES } urgency;

struct backend_lane {
    int device;
    /* Short jobs' kernels go ahead of long jobs'. `stream` is the present job's, and the handles'.
     */
    cudaStream_t stream, by_urgency[URGENCIES];
    cudaStream_t side;            /* for copies that overlap the solve */
    cudaEvent_t milestone, alarm; /* a thread that waits for the second sleeps */
    vigil vigil;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    int multiprocessors;
    bool runs_own_kernels;
    mail *mail;
    /* Memory that never moves, as graphs need: cuBLAS's, and a workspace of LANE_OWN_BYTES. */
    char *blas_room, *own_workspace;
    replays replays;

    /* For the request that was last measured. The scratch's `memory` is in its workspace. */
    int at_once;
    scratch scratch;
};

int cuda_lane_open(int device, backend_lane **lane, fault *f);
void cuda_lane_rest(backend_lane *lane);
void cuda_lane_close(backend_lane *lane);
int cuda_lane_prioritize(backend_lane *lane, urgency level, fault *f);
/* Makes what is queued on `later` from now on wait for what has been queued on `earlier`. */
int cuda_lane_order(backend_lane *lane, cudaStream_t earlier, cudaStream_t later, fault *f);
/* Sets lane->scratch. Its host memory only grows. */
int cuda_lane_plan_scratch(backend_lane *lane, scratch needed, fault *f);

/* Both take a launch's result. After a failure nothing is left running on the stream. */
int cuda_lane_check(backend_lane *lane, cudaError_t launched, const char *what, fault *f);
int cuda_lane_finish(backend_lane *lane, cudaError_t launched, const char *what, fault *f);
/* Waits for a solve whose last kernel writes lane->mail->verdicts, and copies them to the task. */
int cuda_lane_collect(backend_lane *lane, cudaError_t launched, const task *t, int count, fault *f);

#endif
