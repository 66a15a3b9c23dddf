/* The CUDA back end, and its choice of a route for each job. */
#include "daemon/cuda/device.h"
#include "daemon/cuda/route.h"

#include <sys/param.h>

/* A solve takes the first that serves it. */
static const route *const routes[] = {
#ifdef EIGMUX_HOPPER
    &fused_route,
    &onchip_route,
#endif
    &cusolver_route,
};

static bool library_only;

static void keep_to_library(void)
{
    library_only = true;
}

static const route *route_for(const backend_lane *lane, const request *r)
{
    const route *const *each = routes;
    while (!(*each)->serves(lane, r))
        each++;
    return library_only ? &cusolver_route : *each;
}

static int measure(backend_lane *lane, const request *r, size_t *workspace, fault *f)
{
    *workspace = 0;
    if (r->method != METHOD_SOLVE)
        return 0;
    return route_for(lane, r)->measure(lane, r, &lane->at_once, workspace, f);
}

static int solve(backend_lane *lane, task *t, fault *f)
{
    const route *way = route_for(lane, t->request);
    const int64_t members = request_members(t->request);
    t->route = way->name;
    for (int64_t first = 0; first < members; first += lane->at_once) {
        const task part = task_member(t, first);
        TRY(way->solve(lane, &part, (int)MIN(lane->at_once, members - first), f));
    }
    return 0;
}

static int run(backend_lane *lane, task *t, fault *f)
{
    const request *r = t->request;
    if (r->method == METHOD_SOLVE)
        return solve(lane, t, f);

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
    .warm_orders = (const int[]){3, 50, 100, 200, 600, 0},
    .start = cuda_start,
    .keep_to_library = keep_to_library,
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
