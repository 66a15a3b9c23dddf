#include "tests/support/dense.h"

#include <cblas.h>
#include <complex.h>
#include <lapack.h>
#include <math.h>
#include <stdlib.h>

/* A complex column is scaled and subtracted like a real one of twice the length. */
static size_t doubles_per_column(dense m)
{
    return m.n * SCALARS[m.type].bytes / sizeof(double);
}

static dense dense_zero(eigmux_type type, int n)
{
    eigmux_type wide = SCALARS[type].is_complex ? EIGMUX_COMPLEX128 : EIGMUX_FLOAT64;
    return (dense){wide, n, zeroed((size_t)n * n, SCALARS[wide].bytes)};
}

dense dense_from(eigmux_type type, int n, const void *array, int ld)
{
    dense m = dense_zero(type, n);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            dense_set(m, i, j, array ? scalar_get(type, array, i + (size_t)j * ld) : i == j);
    return m;
}

void dense_store(dense m, const pencil *p, void *matrix)
{
    for (int j = 0; j < m.n; j++)
        for (int i = j; i < m.n; i++)
            pencil_set(p, matrix, i, j, dense_get(m, i, j));
}

void dense_free(dense m)
{
    free(m.data);
}

double complex dense_get(dense m, int row, int column)
{
    size_t index = row + (size_t)column * m.n;
    return m.type == EIGMUX_FLOAT64 ? m.data[index] : ((double complex *)m.data)[index];
}

void dense_set(dense m, int row, int column, double complex value)
{
    size_t index = row + (size_t)column * m.n;
    if (m.type == EIGMUX_FLOAT64)
        m.data[index] = creal(value);
    else
        ((double complex *)m.data)[index] = value;
}

double larger(double x, double y)
{
    return isnan(x) || x > y ? x : y;
}

static double magnitude(double complex z)
{
    if (cimag(z) == 0)
        return fabs(creal(z));
    /* cabs is slow, and needed only where the squares leave the range. */
    double square = creal(z) * creal(z) + cimag(z) * cimag(z);
    return isnormal(square) || isnan(square) ? sqrt(square) : cabs(z);
}

double dense_norm(dense m)
{
    double norm = 0;
    for (int j = 0; j < m.n; j++) {
        double sum = 0;
        for (int i = 0; i < m.n; i++)
            sum += magnitude(dense_get(m, i, j));
        norm = larger(norm, sum);
    }
    return norm;
}

double dense_largest(dense m)
{
    double largest = 0;
    for (int j = 0; j < m.n; j++)
        for (int i = 0; i < m.n; i++)
            largest = larger(largest, magnitude(dense_get(m, i, j)));
    return largest;
}

void dense_divide(dense m, double divisor)
{
    size_t count = doubles_per_column(m) * m.n;
    for (size_t k = 0; k < count; k++)
        m.data[k] /= divisor;
}

void dense_subtract(dense m, dense x, const double *factors)
{
    size_t rows = doubles_per_column(m);
    for (int j = 0; j < m.n; j++) {
        double factor = factors ? factors[j] : 1;
        for (size_t k = j * rows; k < (j + 1) * rows; k++)
            m.data[k] -= x.data[k] * factor;
    }
}

dense dense_product(char op_a, dense a, char op_b, dense b)
{
    int n = a.n, ld = n ? n : 1;
    enum CBLAS_TRANSPOSE left = op_a == 'C' ? CblasConjTrans : CblasNoTrans;
    enum CBLAS_TRANSPOSE right = op_b == 'C' ? CblasConjTrans : CblasNoTrans;
    const double complex one = 1, zero = 0;
    dense c = dense_zero(a.type, n);
    if (a.type == EIGMUX_FLOAT64)
        cblas_dgemm(CblasColMajor, left, right, n, n, n, 1, a.data, ld, b.data, ld, 0, c.data, ld);
    else
        cblas_zgemm(CblasColMajor, left, right, n, n, n, &one, a.data, ld, b.data, ld, &zero,
                    c.data, ld);
    return c;
}

dense dense_factor(dense b)
{
    int n = b.n, ld = n ? n : 1, info = 0;
    dense l = dense_from(b.type, n, b.data, n);
    if (b.type == EIGMUX_FLOAT64)
        LAPACK_dpotrf("L", &n, l.data, &ld, &info);
    else
        LAPACK_zpotrf("L", &n, (double complex *)l.data, &ld, &info);
    if (info != 0)
        dense_divide(l, NAN);
    return l;
}

dense dense_solve(char op, dense l, dense x)
{
    int n = l.n, ld = n ? n : 1;
    enum CBLAS_TRANSPOSE how = op == 'C' ? CblasConjTrans : CblasNoTrans;
    const double complex one = 1;
    dense y = dense_from(x.type, n, x.data, n);
    if (l.type == EIGMUX_FLOAT64)
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, how, CblasNonUnit, n, n, 1, l.data, ld,
                    y.data, ld);
    else
        cblas_ztrsm(CblasColMajor, CblasLeft, CblasLower, how, CblasNonUnit, n, n, &one, l.data, ld,
                    y.data, ld);
    return y;
}

dense dense_factor_error(dense b, dense l)
{
    dense error = dense_zero(b.type, b.n);
    for (int j = 0; j < b.n; j++) {
        for (int i = j; i < b.n; i++) {
            long double re = creal(dense_get(b, i, j)), im = cimag(dense_get(b, i, j));
            for (int k = 0; k <= j; k++) {
                double complex x = dense_get(l, i, k), y = dense_get(l, j, k);
                re -= (long double)creal(x) * creal(y) + (long double)cimag(x) * cimag(y);
                im -= (long double)cimag(x) * creal(y) - (long double)creal(x) * cimag(y);
            }
            dense_set(error, j, i, (double)re - I * (double)im);
            dense_set(error, i, j, (double)re + I * (double)im);
        }
    }
    return error;
}
