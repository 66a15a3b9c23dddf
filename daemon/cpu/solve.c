/* LAPACK runs on a private, packed and aligned copy of each problem: it overwrites B when it
 * fails, its bits depend on alignment and lda, and a client can change its arrays at any moment. */
#include "daemon/cpu/cpu.h"
#include "daemon/cpu/subset.h"
#include "proto/real.h"

#include <assert.h>
#include <lapack.h>
#include <math.h>
#include <string.h>

/* Room for blocked reductions, which LAPACK's minimum workspace does not leave. */
enum { BLOCK = 64 };

typedef struct workspace {
    void *a, *b, *w, *vectors, *work, *rwork;
    lapack_int *iwork;
    lapack_int lwork, lrwork, liwork;
    size_t bytes;
} workspace;

/* The sizes are LAPACK's documented ones: a query would round them to a float. */
static workspace lay_out(const request *r, char *base)
{
    const scalar *type = &scalars[r->type];
    const size_t n = (size_t)r->n, square = r->jobz == 'V' ? n * n : 0;
    workspace ws = {
        .lwork = (lapack_int)((type->is_complex ? 1 : 2) * square + (6 + BLOCK) * (n + BLOCK + 1)),
        .lrwork = (lapack_int)(type->is_complex ? 1 + 5 * n + 2 * square : 0),
        .liwork = (lapack_int)(3 + 5 * n),
    };
    ws.a = layout_carve(base, &ws.bytes, n * n * type->size);
    ws.b = layout_carve(base, &ws.bytes,
                        r->arrays[SLOT_B].place != PLACE_ABSENT ? n * n * type->size : 0);
    ws.w = layout_carve(base, &ws.bytes, n * type->real_size);
    if (r->range != 'A') {
        const size_t columns = r->jobz == 'V' ? (size_t)request_wanted(r) : 0;
        ws.vectors = layout_carve(base, &ws.bytes, n * columns * type->size);
        ws.work = layout_carve(base, &ws.bytes, subset_workspace(r));
        return ws;
    }
    ws.vectors = ws.a;
    ws.work = layout_carve(base, &ws.bytes, (size_t)ws.lwork * type->size);
    ws.rwork = layout_carve(base, &ws.bytes, (size_t)ws.lrwork * type->real_size);
    ws.iwork = layout_carve(base, &ws.bytes, (size_t)ws.liwork * sizeof(lapack_int));
    return ws;
}

size_t cpu_solve_workspace(const request *r)
{
    return lay_out(r, NULL).bytes;
}

static int call_lapack(const request *r, workspace *ws, bool generalized)
{
    const lapack_int itype = (lapack_int)r->itype, n = (lapack_int)r->n;
    lapack_int info = 0;
#define REAL_WORK ws->work, &ws->lwork
#define COMPLEX_WORK ws->work, &ws->lwork, ws->rwork, &ws->lrwork
#define CALL(gvd, evd, WORK)                                                                       \
    (generalized                                                                                   \
         ? gvd(&itype, &r->jobz, &r->uplo, &n, ws->a, &n, ws->b, &n, ws->w, WORK, ws->iwork,       \
               &ws->liwork, &info)                                                                 \
         : evd(&r->jobz, &r->uplo, &n, ws->a, &n, ws->w, WORK, ws->iwork, &ws->liwork, &info))
    if (r->type == EIGMUX_FLOAT64)
        CALL(LAPACK_dsygvd, LAPACK_dsyevd, REAL_WORK);
    else if (r->type == EIGMUX_FLOAT32)
        CALL(LAPACK_ssygvd, LAPACK_ssyevd, REAL_WORK);
    else if (r->type == EIGMUX_COMPLEX128)
        CALL(LAPACK_zhegvd, LAPACK_zheevd, COMPLEX_WORK);
    else
        CALL(LAPACK_chegvd, LAPACK_cheevd, COMPLEX_WORK);
    return info;
}

static bool all_finite(const void *data, size_t bytes, const scalar *type)
{
    int finite = 1;
    if (real_is_double(type))
        for (size_t i = 0; i < bytes / sizeof(double); i++)
            finite &= isfinite(((const double *)data)[i]) != 0;
    else
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            finite &= isfinite(((const float *)data)[i]) != 0;
    return finite;
}

static shape member_shape(const task *t, int slot)
{
    shape s = request_shape(t->request, slot);
    s.count = 1;
    return s;
}

/* Copies in the triangle, with zeros elsewhere and a real diagonal. Returns whether it is finite.
 */
static bool load(const task *t, int slot, char *to)
{
    const scalar *type = &scalars[t->request->type];
    const shape s = member_shape(t, slot);
    memset(to, 0, shape_bytes(&s));
    layout_copy(view_packed(to, &s), t->arrays[slot], &s);
    for (int64_t i = 0; type->is_complex && i < s.rows; i++)
        memset(to + (size_t)(i * (s.rows + 1)) * type->size + type->real_size, 0, type->real_size);
    return all_finite(to, shape_bytes(&s), type);
}

static shape found_shape(const task *t, int slot, int32_t found)
{
    shape s = member_shape(t, slot);
    if (slot == SLOT_W)
        s.rows = found;
    if (slot == SLOT_VECTORS)
        s.columns = found;
    return s;
}

static int solve_one(const task *t)
{
    const request *r = t->request;
    assert(t->workspace);
    workspace ws = lay_out(r, t->workspace);
    const bool generalized = t->arrays[SLOT_B].data != NULL;
    if (!load(t, SLOT_A, ws.a) || (generalized && !load(t, SLOT_B, ws.b)))
        return EIGMUX_ENONFINITE;
    const subset_arrays part = {ws.a, generalized ? ws.b : NULL, ws.w, ws.vectors, ws.work};
    int32_t found = (int32_t)r->n;
    const int info =
        r->range == 'A' ? call_lapack(r, &ws, generalized) : subset_solve(r, &part, &found);
    if (r->range != 'A' && info != 0)
        return info;

    void *const results[SLOTS] = {[SLOT_W] = ws.w,
                                  [SLOT_VECTORS] = r->jobz == 'V' || info != 0 ? ws.vectors : NULL,
                                  [SLOT_FACTOR] = generalized ? ws.b : NULL};
    bool finite = true;
    for (int slot = SLOT_FIRST_OUTPUT; slot < SLOTS; slot++) {
        const shape s = found_shape(t, slot, found);
        finite &= !results[slot] || all_finite(results[slot], shape_bytes(&s), &scalars[r->type]);
    }
    for (int slot = SLOT_FIRST_OUTPUT; info == 0 && finite && slot < SLOTS; slot++) {
        const shape s = found_shape(t, slot, found);
        if (t->arrays[slot].data && shape_elements(&s) > 0)
            layout_copy(t->arrays[slot], view_packed(results[slot], &s), &s);
    }
    if (r->range == 'V' && finite)
        *t->found = found;
    /* An overflow on the way shows in the results, with or without a failure to converge. */
    return finite || request_is_indefinite(r, info) ? info : EIGMUX_ENONFINITE;
}

void cpu_solve(task *t)
{
    t->route = "lapack";
    const int64_t members = request_members(t->request);
    for (int64_t member = 0; member < members; member++) {
        const task one = task_member(t, member);
        if (members > 1) /* LAPACK tells nothing of one problem's progress */
            task_report(t, "solving", (int)(100 * member / members));
        *one.info = solve_one(&one);
    }
}
