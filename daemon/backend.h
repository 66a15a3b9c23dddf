/* What a back end gives the daemon. A back end is a module that exports `eigmux_backend`. */
#ifndef DAEMON_BACKEND_H
#define DAEMON_BACKEND_H

#include "proto/request.h"

/* Returned when the process can use its devices no more, and must be started again. */
enum { BACKEND_EBROKEN = -2000 };

/* How far a running job has got. The loop reads it at any moment. */
typedef struct progress {
    _Atomic(const char *) stage; /* NULL until the back end names one */
    _Atomic int percent;
} progress;

/* A checked job that has at least one element. Its arrays are in pinned memory or the device's,
 * and a client may change them at any moment. Outputs are written only for a result of 0. A back
 * end with no `pin` may get inputs at any alignment. */
typedef struct task {
    const request *request;
    view arrays[SLOTS];
    char *workspace;    /* as large as `measure` asked, aligned, and dirty */
    int32_t *info;      /* out: each problem's result, for a solve */
    int32_t *found;     /* out, for range 'V' only: each problem's eigenvalues; zeros at first */
    const char *route;  /* out: a string that lasts */
    progress *progress; /* for task_report; may be NULL */
} task;

typedef struct backend_lane backend_lane;

typedef struct backend_capacity {
    int devices;
    int lanes;      /* for each device */
    bool exclusive; /* no two tasks may run at once, so there must be no other lane */
    /* Optional: the n³ a second that a real solve with a device to itself always exceeds, by a
     * wide margin. A job that falls behind it is taken for hung. 0: that of a slow, shared core. */
    double least_speed;
} backend_capacity;

typedef struct backend {
    const char *name;
    int64_t max_order;
    const int *warm_orders; /* solving these loads all of its code; the list ends with 0 */

    int (*start)(backend_capacity *capacity, fault *f);
    /* Optional: leaves every solve to the vendor's library. */
    void (*keep_to_library)(void);
    /* For `auto`: whether LAPACK on one core answers a solve on host arrays sooner. It must not
     * block. */
    bool (*leaves_to_lapack)(int device, const request *r);

    /* A lane is used by one thread. Each `run` directly follows the `measure` of its request. */
    int (*lane_open)(int device, backend_lane **lane, fault *f);
    void (*lane_close)(backend_lane *lane);
    int (*measure)(backend_lane *lane, const request *r, size_t *workspace, fault *f);
    int (*run)(backend_lane *lane, task *t, fault *f);
    /* Optional: frees what the lane keeps only to speed up later jobs. */
    void (*lane_rest)(backend_lane *lane);

    /* These may block, and may be called from any thread. */
    int (*describe)(int device, eigmux_device_info *info, fault *f);
    int (*alloc)(int device, size_t bytes, char **memory, fault *f); /* zeroed */
    void (*free)(int device, char *memory, size_t bytes);
    /* NULL where tasks can use any host memory. A task may span adjacent pinned pieces. */
    int (*pin)(int device, char *memory, size_t bytes, fault *f);
    void (*unpin)(int device, char *memory);
} backend;

extern const backend eigmux_backend;

/* Tells the client what the job is doing, in a word or two that last, and how much of it is done.
 */
static inline void task_report(const task *t, const char *stage, int percent)
{
    if (t->progress) {
        t->progress->percent = percent;
        t->progress->stage = stage;
    }
}

/* One problem of a batch. */
static inline task task_member(const task *batch, int64_t member)
{
    task one = *batch;
    for (int slot = 0; slot < SLOTS; slot++)
        one.arrays[slot] =
            view_member(batch->arrays[slot], request_shape(batch->request, slot).element, member);
    one.info += member;
    if (one.found)
        one.found += member;
    return one;
}

#endif
