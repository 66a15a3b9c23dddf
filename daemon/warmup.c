#include "daemon/warmup.h"

#include "proto/real.h"

#include <stdlib.h>

/* Dense, with a diagonal that makes it positive definite, and a spectrum that does not deflate. */
static void fill_sample(char *data, const request *r, int slot)
{
    const scalar *type = &scalars[r->type];
    const shape s = request_shape(r, slot);
    unsigned seed = (unsigned)slot + 1;
    for (int64_t i = 0; i < shape_elements(&s); i++) {
        const double value = (double)rand_r(&seed) / RAND_MAX + (i % (r->n + 1) ? 0 : (double)r->n);
        real_set(type, data + (size_t)i * type->size, 0, value);
    }
}

static int run_prepared(lane *l, work *w, fault *f)
{
    TRY(work_prepare(w, (view[SLOTS]){0}, f));
    lane_run(l, w);
    if (w->fault.code != 0)
        return FAIL(f, w->fault.code, "a sample job failed: %s", w->fault.message);
    if (w->task.info[0] != 0)
        return FAIL(f, EIGMUX_EDEVICE, "a sample solve failed with INFO = %d", w->task.info[0]);
    return 0;
}

static int run_sample(lane *l, request *r, fault *f)
{
    for (int slot = 0; slot < (r->method == METHOD_SOLVE ? SLOTS : SLOT_C + 1); slot++)
        r->arrays[slot].place = PLACE_INLINE;
    TRY(request_check(r, f));
    const size_t size = request_extent(r, SLOT_A);
    char *inputs = calloc(SLOT_FIRST_OUTPUT, size);
    if (!inputs)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    for (int slot = 0; slot < SLOT_FIRST_OUTPUT; slot++) {
        fill_sample(inputs + slot * size, r, slot);
        r->arrays[slot].payload = (span){inputs + slot * size, size};
    }
    work w = {.request = *r};
    const int code = run_prepared(l, &w, f);
    work_free(&w);
    free(inputs);
    return code;
}

static int warm_solve(lane *l, int order, int sample, fault *f)
{
    request r;
    request_init(&r, METHOD_SOLVE);
    r.n = order;
    r.type = (eigmux_type)(sample % SOLVER_TYPES);
    r.uplo = sample / SOLVER_TYPES % 2 ? 'U' : 'L';
    for (r.itype = 1; r.itype <= 3; r.itype++) {
        r.jobz = r.itype == 2 ? 'N' : 'V';
        TRY(run_sample(l, &r, f));
    }
    return 0;
}

static int warm_adds(lane *l, fault *f)
{
    for (int type = 0; type < SCALAR_TYPES; type++) {
        request r;
        request_init(&r, METHOD_ADD);
        r.n = 1000;
        r.type = (eigmux_type)type;
        if (!scalars[type].is_complex)
            TRY(run_sample(l, &r, f));
    }
    return 0;
}

int warmup_run(lane *l, int index, int lanes, fault *f)
{
    for (const int *order = l->device->backend->warm_orders; *order; order++)
        for (int sample = index; sample == index || sample < 2 * SOLVER_TYPES; sample += lanes)
            TRY(warm_solve(l, *order, sample, f));
    return warm_adds(l, f);
}
