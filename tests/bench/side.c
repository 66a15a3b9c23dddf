#include "tests/bench/side.h"

#include <stdlib.h>
#include <time.h>

#include "tests/support/cores.h"
#include "tests/support/scalar.h"

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool restore(side *s, int array)
{
    const workload_array *source = &s->work->arrays[array];
    if (s->who->memory->upload)
        return s->who->memory->upload(s->arrays[array], source->initial, source->bytes);
    cores_copy(s->arrays[array], 0, source->initial, 0, source->bytes, 1);
    return true;
}

static bool create_arrays(side *s)
{
    for (int k = 0; k < ARRAYS; k++) {
        s->arrays[k] = s->who->memory->allocate(s->work->arrays[k].bytes);
        if (!s->arrays[k] || !restore(s, k))
            return false;
    }
    return true;
}

static bool optional_step(bool (*step)(side *), side *s)
{
    return !step || step(s);
}

side *side_open(const contender *who, workload *work)
{
    side *s = zeroed(1, sizeof *s);
    *s = (side){.who = who, .work = work, .state = zeroed(1, who->method->state_bytes)};
    if (create_arrays(s) && optional_step(who->method->open, s))
        return s;
    side_close(s);
    return NULL;
}

void side_close(side *s)
{
    if (!s)
        return;
    if (s->who->method->close)
        s->who->method->close(s);
    for (int k = 0; k < ARRAYS; k++) {
        if (s->arrays[k])
            s->who->memory->release(s->arrays[k]);
        free(s->downloads[k]);
    }
    free(s->state);
    free(s);
}

static void stay_busy(double seconds)
{
    double end = seconds_now() + seconds;
    while (seconds_now() < end)
        continue;
}

bool side_call(side *s, double gap, double *seconds)
{
    const method *how = s->who->method;
    for (int k = 0; k < ARRAYS; k++)
        if (s->work->arrays[k].is_written && !how->keeps_inputs && !restore(s, k))
            return false;
    if (!optional_step(how->before, s))
        return false;
    stay_busy(gap);

    double start = seconds_now();
    bool ran = how->run(s);
    *seconds = seconds_now() - start;

    s->calls++;
    return ran && optional_step(how->after, s);
}

const void *side_read(side *s, int array)
{
    const memory *where = s->who->memory;
    size_t bytes = s->work->arrays[array].bytes;
    if (!where->download)
        return s->arrays[array];
    if (!s->downloads[array])
        s->downloads[array] = zeroed(bytes, 1);
    void *copy = s->downloads[array];
    return where->download(s->arrays[array], copy, bytes) ? copy : NULL;
}

bool side_check(side *s)
{
    if (s->who->method->check)
        return s->who->method->check(s);
    const void *results[ARRAYS] = {NULL};
    for (int k = 0; k < ARRAYS; k++) {
        if (!s->work->arrays[k].is_written)
            continue;
        results[k] = side_read(s, k);
        if (!results[k])
            return false;
    }
    return s->work->check(s->work, results, s->who->method->is_ours);
}
