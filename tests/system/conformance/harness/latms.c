#include "tests/system/conformance/harness/latms.h"

#include <complex.h>
#include <lapack.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tests/support/dense.h"
#include "tests/system/conformance/harness/suite.h"

void latms_draw(const pencil *p, void *matrix, spectrum wanted, int bands)
{
    const int n = p->n, width = MIN(bands, n - 1), mode = wanted.spread;
    const char *kind = matrix == p->b ? "P" : "H";
    /* Each part is under 4096, and the last is odd. */
    int seed[] = {n % 4096, p->itype, *kind, 2 * (int)p->type + 1}, info = 0;
    dense m = dense_from(p->type, n, NULL, n);
    double *values = zeroed(n, sizeof *values);
    void *work = zeroed(n, 3 * sizeof(double complex));
    if (m.type == EIGMUX_FLOAT64)
        LAPACK_dlatms(&n, &n, "S", seed, kind, values, &mode, &wanted.condition, &wanted.norm,
                      &width, &width, "N", m.data, &n, work, &info);
    else
        LAPACK_zlatms(&n, &n, "S", seed, kind, values, &mode, &wanted.condition, &wanted.norm,
                      &width, &width, "N", (void *)m.data, &n, work, &info);
    expect_equal(info, 0);
    dense_store(m, p, matrix);
    free(work);
    free(values);
    dense_free(m);
}
