/* Each stage of our own eigensolver by itself, through the CUDA back end's internal functions.
 * Every figure must be under 3 √n ε. An argument sets the largest order to try. */
#include <complex.h>
#include <limits.h>
#include <math.h>

#include "daemon/cuda/hopper/band.h"
#include "daemon/cuda/hopper/blocked.h"
#include "daemon/cuda/hopper/onchip.h"
#include "tests/stages/rig.h"
#include "tests/support/accuracy.h"
#include "tests/system/conformance/harness/spectra.h"
#include "tests/unit/unit.h"

static int largest_order = INT_MAX;

static void expect_small(const pencil *p, const char *what, double figure)
{
    if (!accuracy_suffices(p, (accuracy){.residual = figure}))
        fail_msg("%s, n = %d, itype %d: the %s is %.3g eps", SCALARS[p->type].name, p->n, p->itype,
                 what, figure / SCALARS[p->type].epsilon);
}

/* These two free their first matrix. */
static dense times(dense x, char op, dense y)
{
    const dense result = dense_product('N', x, op, y);
    dense_free(x);
    return result;
}

static double distance(dense x, dense y, double (*norm)(dense))
{
    dense_subtract(x, y, NULL);
    const double found = norm(x) / norm(y);
    dense_free(x);
    return found;
}

/* Expects Q to be unitary, and Q M Qᴴ to be A times a power of two. Frees Q and M. */
static void expect_similar(const pencil *p, dense q, dense m)
{
    const dense a = dense_from(p->type, p->n, p->a, p->n), one = dense_from(p->type, p->n, NULL, 0);
    const dense rebuilt = times(dense_product('N', q, 'N', m), 'C', q);
    dense_divide(rebuilt, exp2(round(log2(dense_norm(rebuilt) / dense_norm(a)))));
    expect_small(p, "residual", distance(rebuilt, a, dense_norm));
    expect_small(p, "orthogonality", distance(dense_product('C', q, 'N', q), one, dense_largest));
    dense_free(one);
    dense_free(a);
    dense_free(m);
    dense_free(q);
}

/* Calls `check` with a random pencil of each order, in each type. */
static void each_pencil(const int *orders, void (*check)(pencil *p))
{
    for (; *orders && *orders <= largest_order; orders++)
        for (int type = 0; type < PENCIL_TYPES; type++) {
            pencil p = pencil_random(type, 1 + (type + *orders) % 3, *orders, type);
            check(&p);
            pencil_free(&p);
        }
}

static void check_standard_form(pencil *p)
{
    rig *r = rig_open(p, NULL);
    const dense a = dense_from(p->type, p->n, p->a, p->n),
                b = dense_from(p->type, p->n, p->b, p->n);
    const dense c = rig_matrix(r), l = dense_factor(b);
    for (int j = 0; j < p->n; j++)
        for (int i = 0; i < j; i++)
            dense_set(l, i, j, 0);
    expect_small(p, "residual",
                 p->itype == 1
                     ? distance(times(dense_product('N', l, 'N', c), 'C', l), a, dense_norm)
                     : distance(times(dense_product('C', l, 'N', a), 'N', l), c, dense_norm));
    dense_free(l);
    dense_free(c);
    dense_free(b);
    dense_free(a);
    rig_close(r);
}

CASE(to_standard_form)
{
    each_pencil((int[]){65, 130, 257, 600, 2305, 0}, check_standard_form);
}

static dense blocked_reflectors(rig *r)
{
    const chain *c = &r->chain;
    rig_set_identity(r);
    rig_check(
        r, blocked_reflect(c->lane, &c->pencils, &c->reduction, c->reduction.scratch, &r->fault));
    return rig_matrix(r);
}

static void check_tridiagonal_form(pencil *p)
{
    pencil_drop_b(p);
    rig *r = rig_open(p, onchip_needs);
    const chain *c = &r->chain;
    assert_int_equal(tridiagonal_reduce(&c->pencils, &c->reduction, c->lane->stream), cudaSuccess);
    const dense t = rig_tridiagonal(r);
    expect_similar(p, blocked_reflectors(r), t);
    rig_close(r);
}

CASE(to_tridiagonal_form_on_chip)
{
    each_pencil((int[]){65, 129, 257, 450, 0}, check_tridiagonal_form);
}

static void keep_band(dense m)
{
    for (int j = 0; j < m.n; j++)
        for (int i = j; i < m.n; i++) {
            const double complex entry = i - j <= BAND ? dense_get(m, i, j) : 0;
            dense_set(m, i, j, entry);
            dense_set(m, j, i, i == j ? creal(entry) : conj(entry));
        }
}

static rig *open_for_two_stages(pencil *p)
{
    pencil_drop_b(p);
    return rig_open(p, band_needs);
}

static void check_band(pencil *p)
{
    rig *r = open_for_two_stages(p);
    rig_check(r, band_reduce(&r->chain, &r->fault));
    const dense band = rig_matrix(r);
    keep_band(band);
    expect_similar(p, blocked_reflectors(r), band);
    rig_close(r);
}

static const int RAGGED_ORDERS[] = {65, 97, 98, 289, 700, 1300, 0};

CASE(to_a_band)
{
    each_pencil(RAGGED_ORDERS, check_band);
}

static void check_chase(pencil *p)
{
    const dense band = dense_from(p->type, p->n, p->a, p->n);
    keep_band(band);
    dense_store(band, p, p->a);
    dense_free(band);

    rig *r = open_for_two_stages(p);
    const chain *c = &r->chain;
    assert_int_equal(
        chase_run(&c->pencils, &c->reduction, c->lane->multiprocessors, c->lane->stream),
        cudaSuccess);
    const dense t = rig_tridiagonal(r);
    rig_set_identity(r);
    rig_check(r, band_undo_chase(c, &r->fault));
    expect_similar(p, rig_matrix(r), t);
    rig_close(r);
}

CASE(from_a_band_to_tridiagonal_form)
{
    each_pencil(RAGGED_ORDERS, check_chase);
}

static void check_conquest(pencil *p)
{
    rig *r = rig_open(p, NULL);
    chain *c = &r->chain;
    rig_set_tridiagonal(r, p);
    rig_check(r, conquer_solve(c->lane, &c->conquest, &c->pencils, NULL, &r->fault));
    double *w = rig_download(r, c->pencils.w, pencil_values_bytes(p));
    const dense z = rig_matrix(r);
    const accuracy found = accuracy_measure(p, w, z.data, p->n);
    assert_true(accuracy_ascends(p, w));
    expect_small(p, "residual", found.residual);
    expect_small(p, "orthogonality", found.orthogonality);
    dense_free(z);
    free(w);
    rig_close(r);
}

CASE(divide_and_conquer)
{
    void (*const inputs[])(pencil *) = {make_tridiagonal, make_wilkinson, make_glued_wilkinson,
                                        make_identity};
    for (const int *n = (int[]){65, 210, 1025, 2400, 0}; *n && *n <= largest_order; n++)
        for (size_t k = 0; k < COUNT_OF(inputs); k++) {
            pencil p = pencil_random(EIGMUX_FLOAT64, 1, *n, k);
            pencil_drop_b(&p);
            inputs[k](&p);
            check_conquest(&p);
            pencil_free(&p);
        }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        largest_order = (int)strtol(argv[1], NULL, 10);
    const struct CMUnitTest cases[] = {
        cmocka_unit_test(to_standard_form),   cmocka_unit_test(to_tridiagonal_form_on_chip),
        cmocka_unit_test(to_a_band),          cmocka_unit_test(from_a_band_to_tridiagonal_form),
        cmocka_unit_test(divide_and_conquer),
    };
    return cmocka_run_group_tests(cases, NULL, NULL);
}
