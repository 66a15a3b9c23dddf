#include "daemon/engine.h"

#include "daemon/log.h"
#include "daemon/module.h"
#include "daemon/warmup.h"
#include "proto/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Up to this order, handing a job to a lane and back would cost a good part of LAPACK's time. */
enum { LOOP_ORDER = 16 };
/* An add or a copy of this many bytes takes the loop less time than a launch takes the GPU. */
enum { TINY_ARRAY_BYTES = 128 << 10 };

static int add_pool(engine *e, const backend *b, int ordinal, const backend_capacity *capacity,
                    const options *o, const pool_owner *owner, fault *f)
{
    pool *p = &e->pools[e->pool_count];
    TRY(device_open(&p->device, b, ordinal, f));
    p->device.least_speed = capacity->least_speed;
    p->device.keep_seconds = o->keep;
    e->pool_count++;
    return pool_start(p, MIN(capacity->lanes, (int)DEVICE_MAX_LANES), owner, f);
}

static int start_devices(engine *e, const options *o, const char *name, backend_capacity *capacity,
                         const pool_owner *owner, fault *f)
{
    TRY(module_start(name, &e->backend, capacity, f));
    e->device_count = o->device_count ? o->device_count : MIN(capacity->devices, (int)WIRE_DEVICES);
    e->pools = calloc((size_t)e->device_count + 1, sizeof *e->pools);
    if (!e->pools)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    for (int i = 0; i < e->device_count; i++) {
        const int ordinal = o->device_count ? o->devices[i] : i;
        if (ordinal >= capacity->devices)
            return FAIL(f, EIGMUX_EINVAL,
                        "--devices names %d, but the %s back end sees only %d, numbered from 0",
                        ordinal, e->backend->name, capacity->devices);
        TRY(add_pool(e, e->backend, ordinal, capacity, o, owner, f));
        eigmux_device_info info = {0};
        TRY(e->backend->describe(ordinal, &info, f));
        log_line(LOG_INFO, "device %d: %s, %.0f MiB, %d lanes", i, info.name,
                 mebibytes((size_t)info.total_bytes), e->pools[i].lanes);
    }
    return 0;
}

static int open_loop_lane(engine *e, fault *f)
{
    TRY(device_open(&e->loop_device, e->cpu->device.backend, 0, f));
    TRY(lane_open(&e->loop_lane, &e->loop_device, f));
    e->has_loop_lane = true;
    return warmup_run(&e->loop_lane, 0, 1, f);
}

int engine_start(engine *e, const options *o, const pool_owner *owner, fault *f)
{
    const bool automatic = strcmp(o->backend, "auto") == 0;
    const char *name = !automatic ? o->backend : gpu_is_present() ? "cuda" : "cpu";
    const bool cpu_only = strcmp(name, "cpu") == 0;
    if (automatic && cpu_only)
        log_line(LOG_WARNING, "this machine has no NVIDIA GPU, so every job runs on the CPU");

    backend_capacity capacity = {0};
    if (start_devices(e, o, name, &capacity, owner, f) != 0) {
        const fault cause = *f;
        if (automatic && !cpu_only)
            fault_describe(f, "this machine has an NVIDIA GPU, but %s (--backend cpu does without)",
                           cause.message);
        return cause.code;
    }
    if (!automatic && !cpu_only)
        return 0;
    if (!cpu_only) {
        const backend *lapack;
        TRY(module_start("cpu", &lapack, &capacity, f));
        TRY(add_pool(e, lapack, 0, &capacity, o, owner, f));
    }
    e->cpu = &e->pools[e->pool_count - 1];
    return capacity.exclusive ? 0 : open_loop_lane(e, f);
}

void engine_stop(engine *e)
{
    if (e->has_loop_lane) {
        lane_close(&e->loop_lane);
        device_trim(&e->loop_device, INFINITY);
    }
    for (int i = 0; i < e->pool_count; i++)
        pool_stop(&e->pools[i]);
}

int engine_choose(engine *e, int64_t number, pool **chosen, fault *f)
{
    if (number != UNSET)
        TRY(request_check_device(number, e->device_count, f));
    *chosen = &e->pools[number == UNSET ? 0 : number];
    for (int i = 1; number == UNSET && i < e->device_count; i++)
        if (scheduler_is_lighter(&e->pools[i].scheduler, &(*chosen)->scheduler))
            *chosen = &e->pools[i];
    return 0;
}

pool *engine_route(engine *e, const request *r, pool *chosen)
{
    if (!e->cpu)
        return chosen;
    const bool solve = r->method == METHOD_SOLVE;
    if (solve ? chosen != e->cpu && !e->backend->leaves_to_lapack(chosen->device.ordinal, r)
              : request_extent(r, SLOT_A) > TINY_ARRAY_BYTES)
        return chosen;
    const bool brief = !solve || (r->n <= LOOP_ORDER && request_members(r) == 1);
    return brief && e->has_loop_lane ? NULL : e->cpu;
}

int engine_device_load(const engine *e, length of)
{
    int load = 0;
    for (int i = 0; i < e->device_count; i++)
        load += e->pools[i].load[of];
    return load;
}
