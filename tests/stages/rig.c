#include "tests/stages/rig.h"

#include <complex.h>

#include "daemon/cuda/device.h"
#include "daemon/cuda/standard.h"
#include "tests/unit/unit.h"

static backend_lane *lane;

void rig_check(const rig *r, int code)
{
    if (code != 0)
        fail_msg("%s", r->fault.message);
}

static void copy(rig *r, void *to, const void *from, size_t bytes)
{
    const cudaError_t queued = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, lane->stream);
    rig_check(r, cuda_lane_finish(lane, queued, "copying", &r->fault));
}

static void describe(rig *r, const pencil *p)
{
    request *q = &r->request;
    request_init(q, METHOD_SOLVE);
    q->type = p->type;
    q->itype = p->b ? p->itype : 1;
    q->n = p->n;
    q->jobz = 'V';
    q->arrays[SLOT_A].place = q->arrays[SLOT_W].place = PLACE_BUFFER;
    q->arrays[SLOT_B].place = p->b ? PLACE_BUFFER : PLACE_ABSENT;
    rig_check(r, request_check(q, &r->fault));
    r->task.request = q;
}

rig *rig_open(const pencil *p, needs_finder needs_of)
{
    rig *r = zeroed(1, sizeof *r);
    fault *f = &r->fault;
    if (!lane)
        rig_check(r, cuda_lane_open(0, &lane, f));
    if (!lane->runs_own_kernels)
        skip();
    describe(r, p);
    const chain_needs needs = needs_of ? needs_of(lane, &r->request) : (chain_needs){0};
    const size_t square = layout_aligned(pencil_matrix_bytes(p));
    rig_check(r, chain_measure(lane, &r->request, 1, needs, &r->bytes, f));
    r->bytes += 2 * square;
    rig_check(r, cuda_alloc(0, r->bytes, &r->memory, f));
    for (int slot = SLOT_A; slot <= (p->b ? SLOT_B : SLOT_A); slot++) {
        r->task.arrays[slot] = (view){r->memory + slot * square, p->n, 0};
        copy(r, r->task.arrays[slot].data, slot == SLOT_A ? p->a : p->b, pencil_matrix_bytes(p));
    }
    r->chain = chain_begin(lane, &r->task, 1, needs, r->memory + 2 * square);
    rig_check(r, standard_load(lane, &r->chain.pencils, &r->task, f));
    rig_check(r, chain_reduce_to_standard(&r->chain, f));
    return r;
}

void rig_close(rig *r)
{
    cuda_free(0, r->memory, r->bytes);
    free(r);
}

void *rig_download(rig *r, const void *from, size_t bytes)
{
    void *to = zeroed(bytes, 1);
    copy(r, to, from, bytes);
    return to;
}

static size_t square_bytes(const pencils *p)
{
    return (size_t)p->ld * p->n * SCALARS[p->type].bytes;
}

dense rig_matrix(rig *r)
{
    const pencils *p = &r->chain.pencils;
    void *entries = rig_download(r, p->a, square_bytes(p));
    const dense m = dense_from(p->type, p->n, entries, p->ld);
    free(entries);
    return m;
}

dense rig_tridiagonal(rig *r)
{
    const int n = r->chain.pencils.n;
    double *d = rig_download(r, r->chain.reduction.d, n * sizeof *d);
    double *e = rig_download(r, r->chain.reduction.e, n * sizeof *e);
    const dense t = dense_from(r->request.type, n, NULL, 0);
    for (int j = 0; j < n; j++)
        dense_set(t, j, j, d[j]);
    for (int j = 0; j + 1 < n; j++) {
        dense_set(t, j + 1, j, e[j]);
        dense_set(t, j, j + 1, e[j]);
    }
    free(e);
    free(d);
    return t;
}

void rig_set_identity(rig *r)
{
    const pencils *p = &r->chain.pencils;
    void *entries = zeroed(square_bytes(p), 1);
    for (size_t j = 0; j < (size_t)p->n; j++)
        scalar_set(p->type, entries, j * p->ld + j, 1);
    copy(r, p->a, entries, square_bytes(p));
    free(entries);
}

void rig_set_tridiagonal(rig *r, const pencil *p)
{
    const size_t n = p->n;
    double *line = zeroed(n, sizeof *line);
    for (size_t below = 0; below <= 1; below++) {
        for (size_t j = 0; j + below < n; j++)
            line[j] = creal(scalar_get(p->type, p->a, j * n + j + below));
        copy(r, below ? r->chain.reduction.e : r->chain.reduction.d, line,
             (n - below) * sizeof *line);
    }
    free(line);
}
