/* Inputs that have broken GPU eigensolvers, each with B = I, with a general B and without B. */
#include <math.h>

#include "tests/support/dense.h"
#include "tests/system/conformance/harness/spectra.h"
#include "tests/system/conformance/harness/subject.h"

typedef enum b_kind { B_IDENTITY, B_GENERAL, B_ABSENT } b_kind;

/* Most important first, since costly inputs and the shorter forms take only the first few. */
static const struct setting {
    b_kind b;
    int itype;
} SETTINGS[] = {{B_IDENTITY, 1}, {B_GENERAL, 1}, {B_ABSENT, 1}, {B_GENERAL, 2}, {B_GENERAL, 3}};

/* Solves in double precision with A scaled to 1, where nothing overflows. */
static bool true_result_overflows(const pencil *p)
{
    dense a = dense_from(p->type, p->n, p->a, p->n), b = dense_from(p->type, p->n, p->b, p->n);
    double scale = dense_largest(a);
    dense_divide(a, scale);
    solution s = reference_solve(&(pencil){a.type, p->itype, p->n, a.data, b.data}, 'N', 'L');
    const double *w = s.w;
    bool overflows = s.info == 0 && fmax(-w[0], w[p->n - 1]) > SCALARS[p->type].largest / scale;
    solution_free(&s);
    dense_free(b);
    dense_free(a);
    return overflows;
}

static bool lapack_fails(const pencil *p, const call *c)
{
    solution s = reference_solve(p, c->jobz, c->uplo);
    bool fails =
        s.info != 0 || !accuracy_ascends(p, s.w) ||
        (call_wants_vectors(c) && !isfinite(accuracy_measure(p, s.w, s.vectors, p->n).residual));
    solution_free(&s);
    return fails;
}

/* Returns whether the solve succeeded. An error needs an excuse, and a success never does. */
static bool verify_or_excuse(subject *s, const call *c)
{
    const pencil *p = &s->pencil;
    call_describe(c, s->name, p);
    answer a = call_solve(c, p);
    if (a.status != 0 && true_result_overflows(p))
        expect_failure(a.status, EIGMUX_ENONFINITE, "overflow");
    else if (!((a.status > 0 || a.status == EIGMUX_ENONFINITE) && lapack_fails(p, c)))
        subject_judge(s, c, a.members);
    answer_free(&a);
    return a.status == 0;
}

static pencil pencil_for(eigmux_type type, struct setting setting, int n)
{
    pencil p = pencil_random(type, setting.itype, n, n);
    if (setting.b == B_IDENTITY)
        for (int j = 0; j < n; j++)
            for (int i = j; i < n; i++)
                pencil_set(&p, p.b, i, j, i == j);
    if (setting.b == B_ABSENT)
        pencil_drop_b(&p);
    return p;
}

static void try_setting(void (*make)(pencil *), eigmux_type type, struct setting setting, int n,
                        int triangles)
{
    static int turn;
    subject s =
        subject_of(setting.b == B_IDENTITY ? "B = I" : "general", pencil_for(type, setting, n));
    make(&s.pencil);
    for (int k = 0; k < triangles; k++, turn++) {
        call c = {.via = interface_in_turn(turn + turn / INTERFACE_COUNT, s.pencil.b), .jobz = 'V'};
        c.uplo = "LU"[triangles == 2 ? k : (turn + turn / 2) % 2];
        bool solved = verify_or_excuse(&s, &c);
        c.jobz = 'N';
        if (solved && (suite_form() != REDUCED || turn % 3 == 0))
            verify_or_excuse(&s, &c);
    }
    subject_free(&s);
}

static void try_input(void (*make)(pencil *), int n)
{
    static int inputs;
    bool thorough = suite_form() == FULL && n < 200;
    int settings = thorough ? COUNT_OF(SETTINGS) : 2;
    for (int k = 0; k < by_form(SCALAR_TYPES, SCALAR_TYPES, 1); k++)
        for (int setting = 0; setting < settings; setting++)
            try_setting(make, (inputs + k) % SCALAR_TYPES, SETTINGS[setting], n, thorough ? 2 : 1);
    inputs++;
}

static void ones_with_a_spiked_diagonal(void)
{
    try_input(make_spiked_ones, by_form(512, 128, 64));
}

static void graded_rank_one(void)
{
    try_input(make_graded_rank_one, 67);
}

static void zero(void)
{
    try_input(make_zero, 40);
}

static void identity(void)
{
    try_input(make_identity, 40);
}

static void diagonal_with_few_nonzeros(void)
{
    try_input(make_sparse_diagonal, 70);
}

static void tridiagonal(void)
{
    try_input(make_tridiagonal, 66);
}

static void wilkinson(void)
{
    try_input(make_wilkinson, 41);
}

static void glued_wilkinson(void)
{
    try_input(make_glued_wilkinson, 21 * by_form(5, 5, 3));
}

static void tight_clusters(void)
{
    try_input(make_tight_clusters, 69);
}

static void three_distinct_eigenvalues(void)
{
    try_input(make_three_eigenvalues, 60);
    if (suite_form() == FULL)
        try_input(make_three_eigenvalues, 210);
}

static void perfect_crystal(void)
{
    try_input(make_crystal, 4 * 4 * 4);
    if (suite_form() == FULL)
        try_input(make_crystal, 6 * 6 * 6);
}

static void scaled_until_squares_overflow(void)
{
    try_input(make_large, 35);
}

static void scaled_until_squares_underflow(void)
{
    try_input(make_small, 35);
}

static void scaled_almost_to_overflow(void)
{
    try_input(make_huge, 35);
}

static void scaled_almost_to_underflow(void)
{
    try_input(make_tiny, 35);
}

static void graded_over_the_range_of_float32(void)
{
    try_input(make_graded_float_range, 37);
}

static void scattered_over_the_range_of_float32(void)
{
    try_input(make_scattered_float_range, 37);
}

GROUP(hard, CASE(ones_with_a_spiked_diagonal), CASE(graded_rank_one), CASE(zero), CASE(identity),
      CASE(diagonal_with_few_nonzeros), CASE(tridiagonal), CASE(wilkinson), CASE(glued_wilkinson),
      CASE(tight_clusters), CASE(three_distinct_eigenvalues), CASE(perfect_crystal),
      CASE(scaled_until_squares_overflow), CASE(scaled_until_squares_underflow),
      CASE(scaled_almost_to_overflow), CASE(scaled_almost_to_underflow),
      CASE(graded_over_the_range_of_float32), CASE(scattered_over_the_range_of_float32))
