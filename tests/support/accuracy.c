#include "tests/support/accuracy.h"

#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/dense.h"
#include "tests/support/reference.h"

/* A pencil in double precision, with A divided by its largest entry so that nothing overflows. */
typedef struct scaled {
    int itype;
    dense a, b;
    double scale, norm_a, norm_b;
} scaled;

static scaled scaled_from(const pencil *p)
{
    scaled s = {.itype = p->b ? p->itype : 1,
                .a = dense_from(p->type, p->n, p->a, p->n),
                .b = dense_from(p->type, p->n, p->b, p->n)};
    double largest = dense_largest(s.a);
    s.scale = largest == 0 ? 1 : largest;
    dense_divide(s.a, s.scale);
    s.norm_a = dense_norm(s.a);
    s.norm_b = dense_norm(s.b);
    return s;
}

static void scaled_free(scaled *s)
{
    dense_free(s->a);
    dense_free(s->b);
}

static double eigenvalue(const pencil *p, const void *w, int index)
{
    return creal(scalar_get(SCALARS[p->type].real, w, index));
}

/* No error is within any bound, even the bound of zero that A = 0 has. */
static double ratio(double error, double bound)
{
    return error == 0 ? 0 : error / bound;
}

/* AX, ABX or BAX. `bx` is BX where the itype has it. */
static dense left_side(const scaled *s, dense x, dense bx)
{
    if (s->itype != 3)
        return dense_product('N', s->a, 'N', s->itype == 1 ? x : bx);
    dense ax = dense_product('N', s->a, 'N', x);
    dense bax = dense_product('N', s->b, 'N', ax);
    dense_free(ax);
    return bax;
}

static double residual(const pencil *p, const scaled *s, const void *w, dense x, dense bx)
{
    double *lambda = zeroed(p->n, sizeof *lambda);
    double mu = 0;
    for (int j = 0; j < p->n; j++) {
        lambda[j] = eigenvalue(p, w, j) / s->scale;
        mu = larger(mu, fabs(lambda[j]));
    }
    dense r = left_side(s, x, bx);
    dense_subtract(r, s->itype == 1 ? bx : x, lambda);
    double error = dense_norm(r) / dense_norm(x);
    dense_free(r);
    free(lambda);
    return ratio(error, s->itype == 1 ? s->norm_a + mu * s->norm_b : s->norm_a * s->norm_b);
}

/* The largest entry of xᴴy − I, where I has `count` ones. */
static double distance_from_identity(dense x, dense y, int count)
{
    dense gram = dense_product('C', x, 'N', y);
    for (int i = 0; i < count; i++)
        dense_set(gram, i, i, dense_get(gram, i, i) - 1);
    double distance = dense_largest(gram);
    dense_free(gram);
    return distance;
}

/* The distance of XᴴB⁻¹X. With B = LLᴴ + E and Y = L⁻¹X, that is Yᴴ(Y − L⁻¹EL⁻ᴴY) to first order.
 * Leaving E out would forgive a solver the error of its factor if, and only if, it is our L. */
static double distance_with_inverse(dense b, dense x, int count)
{
    dense l = dense_factor(b), e = dense_factor_error(b, l);
    dense y = dense_solve('N', l, x), z = dense_solve('C', l, y);
    dense ez = dense_product('N', e, 'N', z), correction = dense_solve('N', l, ez);
    dense corrected = dense_from(y.type, y.n, y.data, y.n);
    dense_subtract(corrected, correction, NULL);
    double distance = distance_from_identity(y, corrected, count);
    dense all[] = {l, e, y, z, ez, correction, corrected};
    for (size_t k = 0; k < sizeof all / sizeof *all; k++)
        dense_free(all[k]);
    return distance;
}

/* The values and columns past `count` must be zeros. */
static accuracy measure_first(const pencil *p, int count, const void *w, const void *vectors,
                              int ldv)
{
    if (count == 0)
        return (accuracy){0, 0};
    scaled s = scaled_from(p);
    dense x = dense_from(p->type, p->n, vectors, ldv);
    dense bx = s.itype == 3 ? (dense){0} : dense_product('N', s.b, 'N', x);
    accuracy figures = {residual(p, &s, w, x, bx), s.itype == 3
                                                       ? distance_with_inverse(s.b, x, count)
                                                       : distance_from_identity(x, bx, count)};
    dense_free(bx);
    dense_free(x);
    scaled_free(&s);
    return figures;
}

accuracy accuracy_measure(const pencil *p, const void *w, const void *vectors, int ldv)
{
    return measure_first(p, p->n, w, vectors, ldv);
}

accuracy accuracy_of_pairs(const pencil *p, const void *w, const void *vectors, int first,
                           int count)
{
    const size_t value = SCALARS[SCALARS[p->type].real].bytes,
                 column = p->n * SCALARS[p->type].bytes;
    solution part = {.w = zeroed(p->n, value), .vectors = zeroed(p->n, column)};
    memcpy(part.w, (const char *)w + first * value, count * value);
    memcpy(part.vectors, (const char *)vectors + first * column, count * column);
    const accuracy figures = measure_first(p, count, part.w, part.vectors, p->n);
    solution_free(&part);
    return figures;
}

accuracy accuracy_of_lapack(const pencil *p, char uplo)
{
    solution s = reference_solve(p, 'V', uplo);
    accuracy figures =
        s.info == 0 ? accuracy_measure(p, s.w, s.vectors, p->n) : (accuracy){NAN, NAN};
    solution_free(&s);
    return figures;
}

bool accuracy_figure_matches(const pencil *p, double ours, double lapack)
{
    return ours < 30 * SCALARS[p->type].epsilon || (isfinite(lapack) && ours <= 10 * lapack);
}

bool accuracy_matches(const pencil *p, accuracy ours, accuracy lapack)
{
    return accuracy_figure_matches(p, ours.residual, lapack.residual) &&
           accuracy_figure_matches(p, ours.orthogonality, lapack.orthogonality);
}

bool accuracy_suffices(const pencil *p, accuracy ours)
{
    double bound = 3 * sqrt(p->n) * SCALARS[p->type].epsilon;
    return ratio(ours.residual, bound) < 1 && ratio(ours.orthogonality, bound) < 1;
}

bool accuracy_ascends(const pencil *p, const void *w)
{
    for (int j = 0; j < p->n; j++)
        if (!isfinite(eigenvalue(p, w, j)) || (j && eigenvalue(p, w, j) < eigenvalue(p, w, j - 1)))
            return false;
    return true;
}

static double norm_of_inverse(dense b)
{
    dense identity = dense_from(b.type, b.n, NULL, 0);
    dense l = dense_factor(b), root = dense_solve('N', l, identity);
    dense_free(l);
    dense inverse = dense_product('C', root, 'N', root);
    double norm = dense_norm(inverse);
    dense_free(inverse);
    dense_free(root);
    dense_free(identity);
    return norm;
}

double accuracy_of_values(const pencil *p, const void *w, const void *full_w)
{
    scaled s = scaled_from(p);
    double unit = 10 * sqrt(p->n) * SCALARS[p->type].epsilon;
    double norm_inverse = s.itype == 1 ? norm_of_inverse(s.b) : NAN;
    double worst = 0;
    for (int j = 0; j < p->n; j++) {
        double lambda = eigenvalue(p, full_w, j) / s.scale;
        double error = fabs(eigenvalue(p, w, j) / s.scale - lambda);
        double size = s.itype == 1 ? (s.norm_a + fabs(lambda) * s.norm_b) * norm_inverse
                                   : s.norm_a * s.norm_b;
        worst = larger(worst, ratio(error, unit * size));
    }
    scaled_free(&s);
    return worst;
}

double accuracy_of_factor(const pencil *p, char uplo, const void *factor, int ld)
{
    bool upper = toupper(uplo) == 'U';
    dense f = dense_from(p->type, p->n, factor, ld);
    for (int j = 0; j < p->n; j++)
        for (int i = j + 1; i < p->n; i++)
            dense_set(f, upper ? i : j, upper ? j : i, 0);
    dense b = dense_from(p->type, p->n, p->b, p->n);
    dense product = upper ? dense_product('C', f, 'N', f) : dense_product('N', f, 'C', f);
    dense_subtract(product, b, NULL);
    double error = ratio(dense_norm(product), dense_norm(b));
    dense_free(product);
    dense_free(b);
    dense_free(f);
    return error;
}
