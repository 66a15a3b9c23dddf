/* The CUDA back end, and its choice of a route for each job. */
#include "daemon/cuda/cusolver.h"
#include "daemon/cuda/device.h"

static int measure(backend_lane *lane, const request *r, size_t *workspace, fault *f)
{
    *workspace = 0;
    return r->method == METHOD_SOLVE ? cusolver_measure(lane, r, workspace, f) : 0;
}

static int run(backend_lane *lane, task *t, fault *f)
{
    const request *r = t->request;
    if (r->method == METHOD_SOLVE)
        return cusolver_solve(lane, t, f);

    bool on_host = false;
    for (int slot = 0; slot <= SLOT_C; slot++)
        on_host |= t->arrays[slot].data && r->arrays[slot].place != PLACE_BUFFER;
    const vectors v = {t->arrays[SLOT_A].data, t->arrays[SLOT_B].data, t->arrays[SLOT_C].data,
                       (size_t)r->n, on_host};
    if (r->method == METHOD_COPY)
        return cuda_lane_finish(lane, vectors_copy(&v, lane->stream), "copying", f);
    t->route = "add-cuda";
    return cuda_lane_finish(lane, vectors_add(&v, r->type, lane->stream), "adding", f);
}

const backend eigmux_backend = {
    .name = "cuda",
    .max_order = CUSOLVER_MAX_ORDER,
    .warm_orders = (const int[]){3, 100, 600, 0},
    .start = cuda_start,
    .lane_open = cuda_lane_open,
    .lane_close = cuda_lane_close,
    .measure = measure,
    .run = run,
    .describe = cuda_describe,
    .alloc = cuda_alloc,
    .free = cuda_free,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
};
