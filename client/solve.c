/* The general solve, and LAPACK's forms of it. */
#include "client/connect.h"
#include "client/job.h"
#include "client/last.h"

#include <stdlib.h>

static bool is_present(const eigmux_array *a)
{
    return a->host || a->buffer;
}

static void set_array(eigmux_job *j, int slot, const eigmux_array *a)
{
    j->stage.arrays[slot] = *a;
    j->stage.request.arrays[slot].ld = a->ld ? a->ld : UNSET;
    j->stage.request.arrays[slot].stride = a->stride ? a->stride : UNSET;
}

/* A program built against a later header may pass a longer struct, if it uses nothing new. */
static int check_size(const eigmux_problem *p, fault *f)
{
    if (!p || p->size < sizeof *p || p->size > 4096)
        return FAIL(f, EIGMUX_EINVAL, "set the problem's `size` to sizeof(eigmux_problem) first");
    for (size_t i = sizeof *p; i < p->size; i++)
        if (((const char *)p)[i] != 0)
            return FAIL(f, EIGMUX_EUNSUPPORTED, "the problem uses fields that libeigmux %s lacks",
                        EIGMUX_VERSION);
    return 0;
}

static void describe(eigmux_job *j, const eigmux_problem *p)
{
    job_init(j, METHOD_SOLVE);
    request *r = &j->stage.request;
    r->type = p->type;
    r->itype = p->itype ? p->itype : r->itype;
    r->jobz = (char)(p->jobz ? p->jobz : is_present(&p->vectors) ? 'V' : 'N');
    r->uplo = (char)(p->uplo ? p->uplo : r->uplo);
    r->range = (char)(p->range ? p->range : r->range);
    r->device = p->device ? (int64_t)p->device - 1 : UNSET;
    r->n = p->n;
    r->count = p->count ? p->count : UNSET;
    r->il = p->il;
    r->iu = p->iu;
    r->vl = p->vl;
    r->vu = p->vu;
    r->deadline = p->deadline;
    set_array(j, SLOT_A, &p->a);
    set_array(j, SLOT_B, &p->b);
    set_array(j, SLOT_W, &p->w);
    set_array(j, SLOT_VECTORS, is_present(&p->vectors) ? &p->vectors : &p->a);
    /* Over `a`, each member's vectors lie over its own matrix, however few they are. */
    int64_t matrix;
    if (!is_present(&p->vectors) && !p->a.stride &&
        !__builtin_mul_overflow(p->a.ld ? p->a.ld : p->n, p->n, &matrix))
        r->arrays[SLOT_VECTORS].stride = matrix;
    set_array(j, SLOT_FACTOR, &p->factor);
    j->info = p->info;
    j->found = p->found;
    j->exchange.on_progress = p->on_progress;
    j->exchange.context = p->context;
}

/* For a failure that leaves no job to report it. */
static int keep_unserved(const fault *f)
{
    last_keep_route("");
    return last_keep(f->code, f);
}

static int run(eigmux *mux, eigmux_job *j, fault *f)
{
    if (job_plan(j, f) == 0 && !j->ended) {
        if (connect_enter(&mux, f) != 0)
            return job_refuse(j, f);
        job_start(j, mux, f);
        job_settle(j);
        channel_unlock(mux);
    }
    return job_result(j, f);
}

int eigmux_solve(eigmux *mux, eigmux_problem *problem)
{
    fault f;
    if (check_size(problem, &f) != 0)
        return keep_unserved(&f);
    eigmux_job j;
    describe(&j, problem);
    return last_keep(run(mux, &j, &f), &f);
}

static int start(eigmux *mux, eigmux_job *j, fault *f)
{
    TRY(job_plan(j, f));
    if (connect_enter(&mux, f) != 0)
        return job_refuse(j, f);
    const int code = job_start(j, mux, f);
    if (code == 0) {
        LIST_INSERT_HEAD(&mux->submitted, j, in_channel);
        mux->references++;
    }
    channel_unlock(mux);
    return code;
}

static int submit(eigmux *mux, const eigmux_problem *problem, eigmux_job **job, fault *f)
{
    if (!job)
        return FAIL(f, EIGMUX_EINVAL, "job is NULL");
    *job = NULL;
    TRY(check_size(problem, f));
    eigmux_job *j = malloc(sizeof *j);
    eigmux_job unsent;
    describe(j ? j : &unsent, problem);
    if (!j) {
        (void)FAIL(f, EIGMUX_ENOMEM, "out of memory");
        return job_refuse(&unsent, f);
    }
    const int code = start(mux, j, f);
    if (code == 0)
        *job = j;
    else
        free(j);
    return code;
}

int eigmux_submit(eigmux *mux, eigmux_problem *problem, eigmux_job **job)
{
    fault f;
    return submit(mux, problem, job, &f) == 0 ? 0 : keep_unserved(&f);
}

static int settle(eigmux_job *j, fault *f)
{
    if (!j)
        return FAIL(f, EIGMUX_EINVAL, "job is NULL");
    TRY(channel_lock(j->mux, f));
    job_settle(j);
    LIST_REMOVE(j, in_channel);
    channel_release(j->mux);
    return 0;
}

int eigmux_wait(eigmux_job *job)
{
    fault f;
    const int code = settle(job, &f) == 0 ? last_keep(job_result(job, &f), &f) : keep_unserved(&f);
    free(job);
    return code;
}

/* Here a zero is an argument like any other, and not a default. `count` is UNSET for one. */
static int lapack_solve(eigmux *mux, eigmux_type type, int itype, char jobz, char uplo, int n,
                        void *a, int lda, void *b, int ldb, void *w, int64_t count, int *info)
{
    eigmux_job j;
    describe(&j, &(eigmux_problem){.type = type,
                                   .n = n,
                                   .a.host = a,
                                   .b.host = b,
                                   .w.host = w,
                                   .factor.host = b,
                                   .info = info});
    request *r = &j.stage.request;
    r->itype = itype;
    r->jobz = jobz;
    r->uplo = uplo;
    r->count = count;
    r->arrays[SLOT_A].ld = r->arrays[SLOT_VECTORS].ld = lda;
    r->arrays[SLOT_B].ld = r->arrays[SLOT_FACTOR].ld = ldb;
    /* Wanting B's factor is what makes a missing B an error, and not the standard problem. */
    if (!b)
        j.stage.arrays[SLOT_FACTOR].host = a;
    fault f;
    return last_keep(run(mux, &j, &f), &f);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types. */
#define LAPACK_FORMS(name, type, Scalar, Real)                                                     \
    int eigmux_##name(eigmux *mux, int itype, char jobz, char uplo, int n, Scalar *a, int lda,     \
                      Scalar *b, int ldb, Real *w)                                                 \
    {                                                                                              \
        return lapack_solve(mux, type, itype, jobz, uplo, n, a, lda, b, ldb, w, UNSET, NULL);      \
    }                                                                                              \
    int eigmux_##name##_batched(eigmux *mux, int itype, char jobz, char uplo, int n, Scalar *a,    \
                                Scalar *b, Real *w, int count, int *info)                          \
    {                                                                                              \
        const int ld = n > 1 ? n : 1;                                                              \
        return lapack_solve(mux, type, itype, jobz, uplo, n, a, ld, b, ld, w, count, info);        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

LAPACK_FORMS(ssygvd, EIGMUX_FLOAT32, float, float)
LAPACK_FORMS(dsygvd, EIGMUX_FLOAT64, double, double)
LAPACK_FORMS(chegvd, EIGMUX_COMPLEX64, eigmux_complex64, float)
LAPACK_FORMS(zhegvd, EIGMUX_COMPLEX128, eigmux_complex128, double)
