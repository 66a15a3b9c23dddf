/* The CPU as one device: about a lane for each core, and host memory for its buffers. */
#include "daemon/cpu/cpu.h"
#include "daemon/host.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* The kernel grants more memory than it has, so the back end keeps its own count. */
static size_t budget;
static atomic_size_t allocated;
static int cores;

/* OpenBLAS built without threads has no locks either, and gives wrong answers to two callers. */
static bool lapack_is_exclusive(void)
{
    int (*parallel)(void);
    *(void **)&parallel = dlsym(RTLD_DEFAULT, "openblas_get_parallel");
    return parallel && parallel() == 0;
}

static int start(backend_capacity *capacity, fault *f UNUSED)
{
    cpu_set_t allowed;
    cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                ? CPU_COUNT(&allowed)
                : (int)sysconf(_SC_NPROCESSORS_ONLN);
    budget = host_budget();
    const bool exclusive = lapack_is_exclusive();
    /* The scheduler keeps a lane in eight from long jobs, which should still have every core. */
    const int lanes = exclusive ? 1 : cores + howmany(cores, 7);
    *capacity = (backend_capacity){.devices = 1, .lanes = lanes, .exclusive = exclusive};
    return 0;
}

static int lane_open(int device UNUSED, backend_lane **lane, fault *f UNUSED)
{
    *lane = NULL;
    return 0;
}

static void lane_close(backend_lane *lane UNUSED)
{
}

static int measure(backend_lane *lane UNUSED, const request *r, size_t *workspace, fault *f UNUSED)
{
    *workspace = r->method == METHOD_SOLVE ? cpu_solve_workspace(r) : 0;
    return 0;
}

static int run(backend_lane *lane UNUSED, task *t, fault *f UNUSED)
{
    if (t->request->method == METHOD_SOLVE)
        cpu_solve(t);
    else if (t->request->method == METHOD_ADD)
        cpu_add(t);
    else
        memmove(t->arrays[SLOT_TO].data, t->arrays[SLOT_FROM].data, (size_t)t->request->n);
    return 0;
}

static int describe(int device UNUSED, eigmux_device_info *info, fault *f UNUSED)
{
    const size_t used = allocated;
    snprintf(info->name, sizeof info->name, "CPU (LAPACK)");
    info->multiprocessors = cores;
    info->total_bytes = (int64_t)budget;
    info->free_bytes = used < budget ? (int64_t)(budget - used) : 0;
    return 0;
}

static int alloc(int device UNUSED, size_t bytes, char **memory, fault *f)
{
    void *mapping = MAP_FAILED;
    if (atomic_fetch_add(&allocated, bytes) + bytes <= budget)
        mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        allocated -= bytes;
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    }
    *memory = mapping;
    return 0;
}

static void release(int device UNUSED, char *memory, size_t bytes)
{
    munmap(memory, bytes);
    allocated -= bytes;
}

const backend eigmux_backend = {
    .name = "cpu",
    .max_order = CPU_MAX_ORDER,
    .warm_orders = (const int[]){30, 0},
    .start = start,
    .lane_open = lane_open,
    .lane_close = lane_close,
    .measure = measure,
    .run = run,
    .describe = describe,
    .alloc = alloc,
    .free = release,
};
