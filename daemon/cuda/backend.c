/* The CUDA back end, and its choice of a route for each job. */
#include "daemon/cuda/device.h"
#include "daemon/cuda/preload.h"
#include "proto/wire.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A solve takes the first that serves it. */
static const route *const routes[] = {
#ifdef EIGMUX_HOPPER
    &fused_route,
    &onchip_route,
    &twostage_route,
#endif
    &cusolver_route,
};

/* The largest orders that LAPACK on one core answers sooner than our own kernels, and than
 * cuSOLVER. Without vectors they are half as large again. */
static const int lapack_orders[SOLVER_TYPES][2] = {[EIGMUX_FLOAT64] = {20, 64},
                                                   [EIGMUX_FLOAT32] = {20, 64},
                                                   [EIGMUX_COMPLEX128] = {16, 40},
                                                   [EIGMUX_COMPLEX64] = {16, 40}};

/* What each lane preloads is one type's share of one of these. */
static const struct preload {
    const route *way;
    int n, count;
} preloads[] = {
    {&cusolver_route, 300, 1},
#ifdef EIGMUX_HOPPER
    {&twostage_route, 600, 1},
    {&onchip_route, 1537, 1},
    {&onchip_route, 200, 24},
#endif
};

static const route *preferred; /* over the table, wherever it serves */
static atomic_bool has_fused_route[WIRE_DEVICES];
static atomic_int lanes_opened[WIRE_DEVICES];

static void keep_to_library(void)
{
    preferred = &cusolver_route;
}

/* --backend cusolver outranks the variable. */
static int start(backend_capacity *capacity, fault *f)
{
    const char *name = getenv("EIGMUX_ROUTE");
    for (size_t i = 0; name && !preferred && i < COUNT_OF(routes); i++)
        if (strcmp(routes[i]->name, name) == 0)
            preferred = routes[i];
    if (name && !preferred)
        return FAIL(f, EIGMUX_EINVAL, "EIGMUX_ROUTE names no route of this build");
    return cuda_start(capacity, f);
}

static const route *route_for(const backend_lane *lane, const request *r)
{
    if (preferred && preferred->serves(lane, r))
        return preferred;
    const route *const *each = routes;
    while (!(*each)->serves(lane, r))
        each++;
    return *each;
}

static int lane_open(int device, backend_lane **lane, fault *f)
{
    TRY(cuda_lane_open(device, lane, f));
    has_fused_route[device] = route_for(*lane, &(request){.n = 1}) != &cusolver_route;
    const size_t index = (size_t)lanes_opened[device]++;
    if (index >= SOLVER_TYPES * COUNT_OF(preloads))
        return 0;
    const struct preload *p = &preloads[index / SOLVER_TYPES];
    const int code =
        preload_solve(*lane, p->way, (eigmux_type)(index % SOLVER_TYPES), p->n, p->count, f);
    if (code != 0)
        cuda_lane_close(*lane);
    return code;
}

/* The fused route takes a batch in about the time of one problem, and LAPACK needs as long for any
 * order up to 8. */
static bool leaves_to_lapack(int device, const request *r)
{
    const bool fused = has_fused_route[device];
    const int64_t largest = lapack_orders[r->type][!fused] * (r->jobz == 'N' ? 3 : 2) / 2;
    const int64_t n = MAX(r->n, 8);
    return r->n <= largest && (!fused || request_members(r) * n * n <= largest * largest);
}

static urgency urgency_of(const request *r)
{
    const size_t bytes = request_extent(r, SLOT_A);
    return bytes <= 1 << 20 ? SHORT_JOB : bytes <= 32 << 20 ? MIDDLING_JOB : LONG_JOB;
}

static int measure(backend_lane *lane, const request *r, size_t *workspace, fault *f)
{
    *workspace = 0;
    TRY(cuda_lane_prioritize(lane, urgency_of(r), f));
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
    .max_order = 65536,
    .warm_orders = (const int[]){3, 50, 100, 200, 0},
    .start = start,
    .keep_to_library = keep_to_library,
    .leaves_to_lapack = leaves_to_lapack,
    .lane_open = lane_open,
    .lane_close = cuda_lane_close,
    .lane_rest = cuda_lane_rest,
    .measure = measure,
    .run = run,
    .describe = cuda_describe,
    .alloc = cuda_alloc,
    .free = cuda_free,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
};
