#include "tests/system/conformance/harness/trial.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tests/support/dense.h"
#include "tests/system/conformance/harness/subject.h"

typedef enum b_kind { B_IDENTITY, B_GENERAL, B_ABSENT } b_kind;

struct setting {
    b_kind b;
    int itype;
};

/* Most important first, since costly orders and the shorter forms take only the first few. */
static const struct setting FOR_MATRICES[] = {
    {B_IDENTITY, 1}, {B_GENERAL, 1}, {B_ABSENT, 1}, {B_GENERAL, 2}, {B_GENERAL, 3}};
static const struct setting FOR_PENCILS[] = {{B_GENERAL, 1}, {B_GENERAL, 2}, {B_GENERAL, 3}};

/* How many settings are tried up to each order, by form. On the CPU, LAPACK is its own judge. */
static const struct effort {
    int order, on_gpu[FORMS], on_cpu[FORMS];
} EFFORTS[] = {
    {32, {5, 2, 2}, {5, 2, 2}},  {64, {5, 2, 2}, {3, 0, 0}}, {100, {5, 2, 2}, {2, 0, 0}},
    {220, {3, 2, 0}, {0}},       {400, {2, 0, 0}, {0}},      {512, {2, 2, 0}, {2, 0, 0}},
    {INT32_MAX, {2, 1, 0}, {0}},
};

typedef struct trial {
    maker *make;
    const struct setting *settings;
    int setting_count, n;
    int serial; /* varies whatever a trial cannot try all of */
} trial;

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

static void try_setting(const trial *t, eigmux_type type, struct setting setting, int turn)
{
    subject s =
        subject_of(setting.b == B_IDENTITY ? "B = I" : "general", pencil_for(type, setting, t->n));
    t->make(&s.pencil);
    int triangles = suite_form() == FULL && t->n <= EFFORTS[0].order ? 2 : 1;
    for (int k = 0; k < triangles; k++) {
        call c = {.via = interface_in_turn(turn / 2 + k, s.pencil.b),
                  .jobz = 'V',
                  .uplo = "LU"[(turn + k) % 2]};
        bool solved = verify_or_excuse(&s, &c);
        c.jobz = 'N';
        if (solved && (suite_form() != REDUCED || turn % 3 == 0))
            verify_or_excuse(&s, &c);
    }
    subject_free(&s);
}

static void try_type(void *context, int k)
{
    const trial *t = context;
    for (int setting = 0; setting < t->setting_count; setting++) {
        uint64_t state = ((uint64_t)t->serial * PENCIL_TYPES + k) << 8 | setting;
        try_setting(t, (t->serial + k) % PENCIL_TYPES, t->settings[setting],
                    (int)(random_bits(&state) >> 40));
    }
}

static int settings_to_try(int n)
{
    const char *largest = getenv("EIGMUX_TEST_ORDER");
    if (largest && n > strtol(largest, NULL, 10))
        return 0;
    const struct effort *effort = EFFORTS;
    while (effort->order < n)
        effort++;
    return (daemon_has_gpu() ? effort->on_gpu : effort->on_cpu)[suite_form()];
}

static void try_order(maker *make, const struct setting *settings, int count, int n)
{
    static int trials;
    int wanted = settings_to_try(n);
    trial t = {make, settings, MIN(count, wanted), n, trials++};
    if (t.setting_count > 0)
        in_threads(by_form(PENCIL_TYPES, PENCIL_TYPES, 1), try_type, &t);
}

/* Each input gets other orders, from ranges that the GPU's kernels treat differently. */
static void try_orders(maker *make, const struct setting *settings, int count)
{
    static const struct {
        int first, last;
    } ranges[] = {{14, 32}, {33, 64}, {65, 80}, {140, 160}, {290, 310}};
    static int inputs;
    for (int k = 0; k < COUNT_OF(ranges); k++)
        try_order(make, settings, count,
                  ranges[k].last - 11 * inputs % (ranges[k].last - ranges[k].first + 1));
    inputs++;
}

void try_matrix(maker *make)
{
    try_orders(make, FOR_MATRICES, COUNT_OF(FOR_MATRICES));
}

void try_matrix_at(maker *make, int n)
{
    try_order(make, FOR_MATRICES, COUNT_OF(FOR_MATRICES), n);
}

void try_pencil(maker *make)
{
    try_orders(make, FOR_PENCILS, COUNT_OF(FOR_PENCILS));
}
