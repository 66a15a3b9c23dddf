#include "tests/bench/driver.h"

#include <dlfcn.h>
#include <lapack.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/workload.h"

int driver_call(driver *d, const pencil *p, double *w)
{
    const int *n = &d->n, itype = SOLVE_ITYPE, first = 1;
    const char uplo = SOLVE_UPLO;
    const double zero = 0;
    int found, info = 0;
    if (p->b)
        ((__typeof__(LAPACK_dsygvx_base) *)d->function)(
            &itype, "V", "I", &uplo, n, p->a, n, p->b, n, &zero, &zero, &first, &d->wanted, &zero,
            &found, w, d->z, n, d->work, &d->lwork, d->iwork, d->ifail, &info, 1, 1, 1);
    else
        ((__typeof__(LAPACK_dsyevd_base) *)d->function)(
            "V", &uplo, n, p->a, n, w, d->work, &d->lwork, d->iwork, &d->liwork, &info, 1, 1);
    return info;
}

driver driver_create(void *library, const pencil *p, int wanted)
{
    double lwork = 0;
    int liwork = 5 * p->n;
    driver d = {.function = dlsym(library, p->b ? "dsygvx_" : "dsyevd_"),
                .n = p->n,
                .wanted = wanted,
                .lwork = -1,
                .liwork = -1,
                .z = zeroed((size_t)p->n * wanted, sizeof(double)),
                .work = &lwork,
                .iwork = &liwork,
                .ifail = zeroed(p->n, sizeof(int))};
    driver_call(&d, p, NULL);
    d.lwork = (int)lwork;
    d.liwork = liwork;
    d.work = zeroed(d.lwork, sizeof(double));
    d.iwork = zeroed(d.liwork, sizeof(int));
    return d;
}

void driver_free(driver *d)
{
    free(d->z);
    free(d->work);
    free(d->iwork);
    free(d->ifail);
}

/* z is cleared, so that the next call cannot pass on these. */
void driver_move_vectors(const driver *d, const pencil *p)
{
    const size_t bytes = p->b ? (size_t)d->n * d->wanted * sizeof(double) : 0;
    memcpy(p->a, d->z, bytes);
    memset(d->z, 0, bytes);
}

solution driver_solve(const pencil *p, int wanted)
{
    solution s = solution_before(p);
    const pencil copy = {p->type, p->itype, p->n, s.vectors, s.factor};
    driver d = driver_create(RTLD_DEFAULT, &copy, wanted);
    s.info = driver_call(&d, &copy, s.w);
    driver_move_vectors(&d, &copy);
    driver_free(&d);
    return s;
}
