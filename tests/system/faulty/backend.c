/* A back end for tests: the CPU's, posing as two small GPUs with two lanes each, or
 * $FAULTY_LANES, that pin memory. Files in the folder $FAULTY steer it:
 *   hold        a solve waits, with its workspace, while this is there
 *   hold-free   freeing memory waits
 *   hold-unpin  unpinning waits
 *   no-start    the back end fails to start
 *   break       every solve ends in a sticky error
 *   break-once  the next solve does
 *   linger      the process says that it is ending after one, but stays while this is there
 * It logs each solve that starts, and each free, pin and unpin. */
#include "daemon/backend.h"
#include "daemon/lifeline.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DEVICES = 2, DEVICE_BYTES = 64 << 20 };

static const backend *cpu;
static atomic_size_t allocated[DEVICES];

struct backend_lane {
    int device;
};

static int with_file(int (*action)(const char *path), const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTY"), name);
    return action(path);
}

static int find(const char *path)
{
    return access(path, F_OK);
}

static void wait_while(const char *name)
{
    while (with_file(find, name) == 0)
        usleep(1000);
}

static int start(backend_capacity *capacity, fault *f)
{
    if (with_file(find, "no-start") == 0)
        return FAIL(f, EIGMUX_EDEVICE, "an injected failure to start");
    void *module = dlopen(getenv("FAULTY_CPU"), RTLD_NOW);
    if (!module)
        return FAIL(f, EIGMUX_EDEVICE, "%s", dlerror());
    cpu = dlsym(module, "eigmux_backend");
    TRY(cpu->start(capacity, f));
    const char *lanes = getenv("FAULTY_LANES");
    *capacity = (backend_capacity){.devices = DEVICES, .lanes = lanes ? atoi(lanes) : 2};
    return 0;
}

static int lane_open(int device, backend_lane **lane, fault *f UNUSED)
{
    static backend_lane lanes[DEVICES] = {{0}, {1}};
    *lane = &lanes[device];
    return 0;
}

static void lane_close(backend_lane *lane UNUSED)
{
}

static int measure(backend_lane *lane UNUSED, const request *r, size_t *workspace, fault *f)
{
    return cpu->measure(NULL, r, workspace, f);
}

static int break_down(fault *f)
{
    if (with_file(find, "linger") == 0)
        shutdown(SERVER_LIFELINE_FD, SHUT_WR);
    wait_while("linger");
    return FAIL(f, BACKEND_EBROKEN, "an injected sticky error");
}

static int run(backend_lane *lane, task *t, fault *f)
{
    if (t->request->method == METHOD_SOLVE) {
        fprintf(stderr, "faulty: solve on device %d, of order %d\n", lane->device,
                (int)t->request->n);
        task_report(t, "held", 40);
        wait_while("hold");
        if (with_file(find, "break") == 0 || with_file(unlink, "break-once") == 0)
            return break_down(f);
    }
    return cpu->run(NULL, t, f);
}

static int describe(int device, eigmux_device_info *info, fault *f UNUSED)
{
    snprintf(info->name, sizeof info->name, "Faulty %d", device);
    info->total_bytes = DEVICE_BYTES;
    info->free_bytes = DEVICE_BYTES - (int64_t)allocated[device];
    return 0;
}

static int alloc(int device, size_t bytes, char **memory, fault *f)
{
    if (atomic_fetch_add(&allocated[device], bytes) + bytes <= DEVICE_BYTES)
        return cpu->alloc(0, bytes, memory, f);
    allocated[device] -= bytes;
    return FAIL(f, EIGMUX_ENOMEM, "out of memory");
}

static void release(int device, char *memory, size_t bytes)
{
    fprintf(stderr, "faulty: free\n");
    wait_while("hold-free");
    cpu->free(0, memory, bytes);
    allocated[device] -= bytes;
}

static int pin(int device UNUSED, char *memory UNUSED, size_t bytes, fault *f UNUSED)
{
    fprintf(stderr, "faulty: pin %zu\n", bytes);
    return 0;
}

static void unpin(int device UNUSED, char *memory UNUSED)
{
    fprintf(stderr, "faulty: unpin\n");
    wait_while("hold-unpin");
}

const backend eigmux_backend = {
    .name = "faulty",
    .max_order = 5000,
    .warm_orders = (const int[]){0},
    .start = start,
    .lane_open = lane_open,
    .lane_close = lane_close,
    .measure = measure,
    .run = run,
    .describe = describe,
    .alloc = alloc,
    .free = release,
    .pin = pin,
    .unpin = unpin,
};
