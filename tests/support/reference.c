#include "tests/support/reference.h"

#include <complex.h>
#include <lapack.h>
#include <math.h>
#include <stdlib.h>

#define REAL_WORK(k) (k)->work, &(k)->lwork, (k)->iwork, &(k)->liwork
#define COMPLEX_WORK(k) (k)->work, &(k)->lwork, (k)->rwork, &(k)->lrwork, (k)->iwork, &(k)->liwork

/* The eight routines differ only in whether they take a B and a real workspace. */
#define SOLVE(generalized, standard, ...)                                                          \
    (p->b ? generalized(&p->itype, &jobz, &uplo, &p->n, p->a, &ld, p->b, &ld, w, __VA_ARGS__)      \
          : standard(&jobz, &uplo, &p->n, p->a, &ld, w, __VA_ARGS__))

int reference_solve_in_place(const pencil *p, char jobz, char uplo, void *w, reference_work *work)
{
    int ld = p->n > 1 ? p->n : 1;
    int info = 0;
    switch (p->type) {
    case EIGMUX_FLOAT32:
        SOLVE(LAPACK_ssygvd, LAPACK_ssyevd, REAL_WORK(work), &info);
        break;
    case EIGMUX_COMPLEX64:
        SOLVE(LAPACK_chegvd, LAPACK_cheevd, COMPLEX_WORK(work), &info);
        break;
    case EIGMUX_COMPLEX128:
        SOLVE(LAPACK_zhegvd, LAPACK_zheevd, COMPLEX_WORK(work), &info);
        break;
    default:
        SOLVE(LAPACK_dsygvd, LAPACK_dsyevd, REAL_WORK(work), &info);
    }
    return info;
}

/* A size comes back as a floating-point number, which single precision may have rounded down. */
static int queried_size(eigmux_type type, const void *answer)
{
    return (int)ceil(creal(scalar_get(type, answer, 0)) * (1 + SCALARS[type].epsilon));
}

reference_work reference_work_query(void)
{
    const size_t widest = sizeof(double complex);
    return (reference_work){
        zeroed(1, widest), zeroed(1, widest), zeroed(1, sizeof(int)), -1, -1, -1};
}

void reference_work_grant(reference_work *work, eigmux_type type, int n)
{
    const scalar_traits *traits = &SCALARS[type];
    /* ?sygvd asks for the least that will do, which denies ?sytrd its blocked form. */
    work->lwork = queried_size(type, work->work) + 64 * n;
    work->lrwork = queried_size(traits->real, work->rwork);
    work->liwork = work->iwork[0];
    reference_work_free(work);

    work->work = zeroed(work->lwork, traits->bytes);
    work->rwork = zeroed(work->lrwork, SCALARS[traits->real].bytes);
    work->iwork = zeroed(work->liwork, sizeof(int));
}

reference_work reference_work_create(const pencil *p, char jobz, char uplo)
{
    reference_work work = reference_work_query();
    reference_solve_in_place(p, jobz, uplo, NULL, &work);
    reference_work_grant(&work, p->type, p->n);
    return work;
}

void reference_work_free(reference_work *work)
{
    free(work->work);
    free(work->rwork);
    free(work->iwork);
}

solution solution_before(const pencil *p)
{
    return (solution){.w = zeroed(pencil_values_bytes(p), 1),
                      .vectors = duplicate(p->a, pencil_matrix_bytes(p)),
                      .factor = duplicate(p->b, pencil_matrix_bytes(p))};
}

solution reference_solve(const pencil *p, char jobz, char uplo)
{
    solution s = solution_before(p);
    pencil copy = {p->type, p->itype, p->n, s.vectors, s.factor};
    reference_work work = reference_work_create(&copy, jobz, uplo);
    s.info = reference_solve_in_place(&copy, jobz, uplo, s.w, &work);
    reference_work_free(&work);
    return s;
}

void solution_free(solution *s)
{
    free(s->w);
    free(s->vectors);
    free(s->factor);
    *s = (solution){0};
}
