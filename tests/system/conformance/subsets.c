/* Part of the spectrum, by index and by value. Every call is also checked for its route, and for
 * guards past the values and columns that it found. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/cores.h"
#include "tests/system/conformance/harness/batch.h"
#include "tests/system/conformance/harness/spectra.h"

/* A pencil, with our full solve of it, and LAPACK's once that is needed. */
typedef struct whole {
    const char *name;
    pencil pencil;
    char uplo;
    int turn; /* varies the interface and the layout from call to call */
    answer full;
    solution lapack;
} whole;

static whole whole_of(const char *name, pencil p, char uplo, int turn)
{
    whole s = {.name = name, .pencil = p, .uplo = uplo, .turn = turn};
    call c = {.via = &INTERFACES[VIA_SUBMIT], .jobz = 'V', .uplo = uplo};
    call_describe(&c, name, &p);
    s.full = call_solve(&c, &p);
    if (!expect_success(s.full.status))
        s.full.members->w = zeroed(pencil_values_bytes(&p), 1);
    return s;
}

static void whole_free(whole *s)
{
    answer_free(&s->full);
    solution_free(&s->lapack);
    pencil_free(&s->pencil);
}

static double value_at(const pencil *p, const void *w, int index)
{
    return creal(scalar_get(SCALARS[p->type].real, w, index));
}

/* The full solve's, counted from 1. */
static double eigenvalue(const whole *s, int index)
{
    return value_at(&s->pencil, s->full.members->w, index - 1);
}

static double gap_after(const whole *s, int index)
{
    if (index == 0 || index == s->pencil.n)
        return index == 0 ? -INFINITY : INFINITY;
    return eigenvalue(s, index) / 2 + eigenvalue(s, index + 1) / 2;
}

/* The figures of the same eigenpairs, as LAPACK's full solve has them. */
static accuracy lapack_figures(whole *s, int first, int count)
{
    const pencil *p = &s->pencil;
    if (!s->lapack.vectors)
        s->lapack = reference_solve(p, 'V', s->uplo);
    return accuracy_of_pairs(p, s->lapack.w, s->lapack.vectors, first, count);
}

static void judge_vectors(whole *s, const solution *ours, int first)
{
    const pencil *p = &s->pencil;
    accuracy figures = accuracy_of_pairs(p, ours->w, ours->vectors, 0, ours->found);
    accuracy lapack = {NAN, NAN};
    if (!accuracy_matches(p, figures, lapack))
        lapack = lapack_figures(s, first, ours->found);
    double epsilon = SCALARS[p->type].epsilon;
    expect(accuracy_matches(p, figures, lapack),
           "from %d, %d pairs have residual %.3g eps (LAPACK %.3g), orthogonality %.3g (%.3g)",
           first + 1, ours->found, figures.residual / epsilon, lapack.residual / epsilon,
           figures.orthogonality / epsilon, lapack.orthogonality / epsilon);
}

static void judge_values(const whole *s, const spectrum_part *part, const solution *ours, int first)
{
    const pencil *p = &s->pencil;
    for (int k = 0; k < ours->found; k++) {
        double value = value_at(p, ours->w, k);
        expect(k == 0 || value >= value_at(p, ours->w, k - 1), "value %d does not ascend", k);
        expect(part->range == 'I' || (value > part->vl && value <= part->vu),
               "%.17g is not in (%.17g, %.17g]", value, part->vl, part->vu);
    }
    size_t bytes = pencil_values_bytes(p) / p->n;
    char *spliced = duplicate(s->full.members->w, pencil_values_bytes(p));
    memcpy(spliced + first * bytes, ours->w, ours->found * bytes);
    double error = accuracy_of_values(p, spliced, s->full.members->w);
    expect(error <= 1, "from %d, %d values differ from the full solve's by %.3g times the bound",
           first + 1, ours->found, error);
    free(spliced);
}

/* The eigenpairs that a range should hold, counted from 0. An end that rounding decides is open. */
enum { OPEN = -1 };
typedef struct span {
    int first, end;
} span;

static void judge(whole *s, const spectrum_part *part, const solution *ours, span wanted)
{
    if (!expect_success(ours->info))
        return;
    int first = wanted.first == OPEN ? wanted.end - ours->found : wanted.first;
    int end = wanted.end == OPEN ? first + ours->found : wanted.end;
    if (!expect(first >= 0 && end <= s->pencil.n && end - first == ours->found,
                "range %c found %d, for the pairs from %d up to %d", part->range, ours->found,
                wanted.first, wanted.end))
        return;
    judge_values(s, part, ours, first);
    if (ours->vectors)
        judge_vectors(s, ours, first);
    if (ours->factor) {
        const void *full = s->full.members->factor;
        double error = accuracy_of_factor(&s->pencil, s->uplo, ours->factor, s->pencil.n);
        expect(
            accuracy_figure_matches(&s->pencil, error, NAN) ||
                (full && error <= 2 * accuracy_of_factor(&s->pencil, s->uplo, full, s->pencil.n)),
            "B's factor is off by %.3g", error);
    }
}

/* Returns how many were found. */
static int verify(whole *s, char jobz, spectrum_part part, span wanted)
{
    int turn = s->turn++;
    interface in_place = interface_general(turn % 10 < 5 ? SHARED : ORDINARY);
    call c = {.via = turn % 5 == 4 ? &in_place : interface_in_turn(turn, false),
              .jobz = jobz,
              .uplo = s->uplo,
              .pad = turn / 2 % 2,
              .part = part};
    call_describe(&c, s->name, &s->pencil);
    answer a = call_solve(&c, &s->pencil);
    judge(s, &part, a.members, wanted);
    int found = a.members->found;
    answer_free(&a);
    return found;
}

static spectrum_part indices(int il, int iu)
{
    return (spectrum_part){.range = 'I', .il = il, .iu = iu};
}

static spectrum_part interval(double vl, double vu)
{
    return (spectrum_part){.range = 'V', .vl = vl, .vu = vu};
}

static int verify_both_jobs(whole *s, spectrum_part part, span wanted)
{
    int with_vectors = verify(s, 'V', part, wanted);
    expect_equal(verify(s, 'N', part, wanted), with_vectors);
    return with_vectors;
}

static void verify_indices(whole *s, int il, int iu)
{
    verify_both_jobs(s, indices(il, iu), (span){il - 1, iu});
}

/* The nearest index from `index` on after which the spectrum has a gap that no rounding closes. */
static int clear_gap_from(const whole *s, int index)
{
    int n = s->pencil.n;
    double least = 300 * SCALARS[s->pencil.type].epsilon *
                   fmax(fabs(eigenvalue(s, 1)), fabs(eigenvalue(s, n)));
    while (index > 0 && index < n && eigenvalue(s, index + 1) - eigenvalue(s, index) <= least)
        index++;
    return index;
}

static void verify_interval(whole *s, int first, int end)
{
    span wanted = {clear_gap_from(s, first), clear_gap_from(s, end)};
    if (wanted.first < wanted.end)
        verify_both_jobs(s, interval(gap_after(s, wanted.first), gap_after(s, wanted.end)), wanted);
}

/* Rounding decides on which side the values at the cut fall, but each falls on just one. */
static void verify_cut_at(whole *s, int index)
{
    int n = s->pencil.n;
    double cut = eigenvalue(s, index);
    int below = verify_both_jobs(s, interval(-INFINITY, cut), (span){0, OPEN});
    expect_equal(below + verify_both_jobs(s, interval(cut, INFINITY), (span){OPEN, n}), n);
}

static void verify_empty_intervals(whole *s)
{
    int n = s->pencil.n, index = clear_gap_from(s, n / 2);
    double beyond = 2 * fmax(fabs(eigenvalue(s, 1)), fabs(eigenvalue(s, n))) + 1;
    verify_both_jobs(s, interval(beyond, INFINITY), (span){n, n});
    verify(s, 'V', interval(-2 * beyond, -beyond), (span){0, 0});
    double inside = gap_after(s, index);
    if (isfinite(inside))
        verify(s, 'V', interval(inside, nextafter(inside, INFINITY)), (span){index, index});
}

/* Each fifth variant is a standard problem. */
static pencil pencil_for(int k, int n)
{
    pencil p = variant_pencil(k, n);
    if (k % 5 == 4)
        pencil_drop_b(&p);
    return p;
}

typedef struct sweep {
    const int *orders;
    int variants; /* at each order */
} sweep;

static void verify_random(void *context, int k)
{
    const sweep *plan = context;
    int n = plan->orders[k / plan->variants];
    whole s = whole_of("random", pencil_for(k, n), variant_uplo(k), k);
    const span spans[] = {{0, (n + 9) / 10}, {n / 3, 2 * n / 3 + 1}, {n - 1, n}, {0, n}, {0, 1}};
    for (int j = 0; j < (n <= 65 ? COUNT_OF(spans) : 1); j++) {
        span by_index = spans[(k + j) % COUNT_OF(spans)];
        span by_value = spans[(k + j + 1) % COUNT_OF(spans)];
        verify_indices(&s, by_index.first + 1, by_index.end);
        verify_interval(&s, by_value.first, by_value.end);
    }
    if (n <= 65 || k % 4 == 0)
        verify_empty_intervals(&s);
    whole_free(&s);
}

static void sweep_orders(const int *orders, int count, int variants)
{
    cores_share(count * variants, verify_random, &(sweep){orders, variants});
}

static void orders_up_to_33(void)
{
    sweep_orders((int[]){1, 2, 3, 8, 17, 32, 33}, 7, by_form(12, 5, 1));
}

static void orders_around_64(void)
{
    sweep_orders((int[]){63, 64, 65}, 3, by_form(daemon_has_gpu() ? VARIANTS : 4, 2, 1));
}

static void orders_up_to_257(void)
{
    sweep_orders((int[]){257, 256, 129}, 3, by_form(daemon_has_gpu() ? 12 : 2, 1, 1));
}

static void order_zero(void)
{
    pencil p = variant_pencil(0, 0);
    const spectrum_part parts[] = {indices(1, 0), interval(0, 1)};
    for (int k = 0; k < 6; k++) {
        call c = {
            .via = interface_in_turn(k, false), .jobz = 'V', .uplo = 'L', .part = parts[k % 2]};
        call_describe(&c, "empty", &p);
        answer a = call_solve(&c, &p);
        expect_success(a.status);
        expect_equal(a.members->found, 0);
        answer_free(&a);
    }
    pencil_free(&p);
}

static const struct input {
    const char *name;
    void (*make)(pencil *p);
} HARD[] = {{"tight clusters", make_tight_clusters},
            {"three eigenvalues", make_three_eigenvalues},
            {"glued Wilkinson", make_glued_wilkinson},
            {"zero", make_zero},
            {"sparse diagonal", make_sparse_diagonal},
            {"huge", make_huge},
            {"tiny", make_tiny}};

static void verify_hard(void *unused, int k)
{
    (void)unused;
    static const int orders[] = {45, 84, 45, 273};
    const struct input *input = &HARD[k % COUNT_OF(HARD)];
    int n = orders[k / COUNT_OF(HARD) % COUNT_OF(orders)];
    pencil p = pencil_for(k, n);
    input->make(&p);
    whole s = whole_of(input->name, p, variant_uplo(k), k);
    verify_indices(&s, n / 6, n / 2);
    verify_cut_at(&s, n / 2);
    verify_interval(&s, n / 4, n);
    whole_free(&s);
}

static void clusters_cut_by_the_range_and_extreme_scales(void)
{
    cores_share(COUNT_OF(HARD) * by_form(daemon_has_gpu() ? 12 : 3, 2, 1), verify_hard, NULL);
}

/* The members find different numbers by value, and two of them fail. */
static void verify_batch(int k, int n, spectrum_part part)
{
    enum { MEMBERS = 6, INDEFINITE = 1, NOT_FINITE = 4 };
    batch b = batch_random(k, n, MEMBERS);
    b.wanted[INDEFINITE] = spoil_minor(&b.members[INDEFINITE], n / 2);
    b.wanted[NOT_FINITE] = spoil_with_nan(&b.members[NOT_FINITE]);
    call c = {.via = &INTERFACES[k % 2 ? VIA_BUFFERS : VIA_SUBMIT],
              .jobz = "VVN"[k % 3],
              .uplo = variant_uplo(k),
              .count = MEMBERS,
              .pad = k / 2 % 2,
              .gap = k / 4 % 2,
              .part = part};
    call_describe(&c, "batch", b.members);
    answer a = call_solve(&c, b.members);
    expect_equal(a.status, b.wanted[INDEFINITE]);
    for (int member = 0; member < MEMBERS; member++) {
        if (b.wanted[member] != 0) {
            expect_equal(a.members[member].info, b.wanted[member]);
            expect_equal(a.members[member].found, 0);
            pencil_free(&b.members[member]);
            continue;
        }
        whole s = whole_of("member", b.members[member], c.uplo, 0);
        span wanted = {part.il - 1, part.iu};
        if (part.range == 'V') {
            wanted = (span){0, 0};
            while (wanted.end < n && eigenvalue(&s, wanted.end + 1) <= part.vu)
                wanted.end++;
        }
        call_describe(&c, "batch", &s.pencil);
        judge(&s, &part, &a.members[member], wanted);
        whole_free(&s);
    }
    answer_free(&a);
    free(b.members);
    free(b.wanted);
}

static void batches(void)
{
    static const int orders[] = {5, 30, 70, 20, 64};
    for (int k = 0; k < by_form(15, 5, 3); k++) {
        int n = orders[k % COUNT_OF(orders)];
        verify_batch(k, n, indices(2, n / 2));
        verify_batch(k + 1, n, interval(-INFINITY, -0.25));
    }
}

/* The costliest to judge come first. */
static const struct {
    int n, variant;
    char range;
} LARGE[] = {{1921, 2, 'I'}, {2561, 0, 'V'},  {2049, 4, 'I'}, {2050, 9, 'V'},
             {2048, 0, 'I'}, {1537, 14, 'I'}, {1100, 3, 'V'}, {1025, 1, 'I'},
             {1024, 0, 'V'}, {600, 2, 'V'},   {513, 7, 'I'},  {512, 8, 'I'}};

static void verify_large(void *unused, int k)
{
    (void)unused;
    int n = LARGE[k].n;
    whole s = whole_of("random", pencil_for(LARGE[k].variant, n), variant_uplo(k), k);
    span wanted = {clear_gap_from(&s, k % 2 * n / 2), clear_gap_from(&s, k % 2 * n / 2 + n / 10)};
    verify_both_jobs(&s,
                     LARGE[k].range == 'I'
                         ? indices(wanted.first + 1, wanted.end)
                         : interval(gap_after(&s, wanted.first), gap_after(&s, wanted.end)),
                     wanted);
    whole_free(&s);
}

static void large_orders(void)
{
    skip_unless_full_on_gpu();
    cores_share(COUNT_OF(LARGE), verify_large, NULL);
}

GROUP(subsets, CASE(order_zero), CASE(orders_up_to_33), CASE(orders_around_64),
      CASE(orders_up_to_257), CASE(clusters_cut_by_the_range_and_extreme_scales), CASE(batches),
      CASE(large_orders))
