/* A solve that fails says why, changes no array and leaves the daemon serving. */
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <sys/mman.h>

#include "tests/system/conformance/harness/batch.h"

static void expect_refused(staged *s, int wanted, const char *words)
{
    int status = s->call.via->invoke(&s->problem);
    expect_failure(status, wanted, words);
    answer a = call_gather(s, status);
    answer_free(&a);
}

/* Needs a call `c` and a pencil `p`. `change` is an assignment to a field of their problem. */
#define EXPECT_REFUSED_WITH(change, wanted, words)                                                 \
    do {                                                                                           \
        call_describe(&c, #change, &p);                                                            \
        staged s = call_stage(&c, &p);                                                             \
        s.problem.change;                                                                          \
        expect_refused(&s, wanted, words);                                                         \
    } while (0)

static void expect_pencil_refused(const char *name, const pencil *p, int k, int wanted,
                                  const char *words)
{
    call c = {.via = interface_in_turn(k + k / INTERFACE_COUNT, p->b),
              .jobz = k % 5 == 3 ? 'N' : 'V',
              .uplo = variant_uplo(k),
              .pad = k % 7};
    call_describe(&c, name, p);
    staged s = call_stage(&c, p);
    expect_refused(&s, wanted, words);
}

static const eigmux_array ABSENT = {.ld = 4};

static void bad_arguments_get_lapacks_numbers(void)
{
    for (int k = 0; k < PENCIL_TYPES * VIA_FORTRAN_EIGH; k++) {
        pencil p = variant_pencil(k, 4);
        call c = {.via = &INTERFACES[k / PENCIL_TYPES], .jobz = 'V', .uplo = variant_uplo(k)};
        EXPECT_REFUSED_WITH(itype = 4, -1, "itype");
        EXPECT_REFUSED_WITH(itype = -1, -1, "itype");
        EXPECT_REFUSED_WITH(jobz = 'X', -2, "jobz");
        EXPECT_REFUSED_WITH(uplo = 'A', -3, "uplo");
        EXPECT_REFUSED_WITH(n = -1, -4, "n is -1");
        EXPECT_REFUSED_WITH(a.ld = 3, -6, "lda");
        EXPECT_REFUSED_WITH(a.ld = -4, -6, "lda");
        EXPECT_REFUSED_WITH(b.ld = 3, -8, "ldb");
        if (c.via != &INTERFACES[VIA_FORTRAN_SYGVD]) {
            EXPECT_REFUSED_WITH(a = ABSENT, -5, "a is missing");
            EXPECT_REFUSED_WITH(b = ABSENT, -7, "b is missing");
            EXPECT_REFUSED_WITH(w = ABSENT, -9, "w is missing");
        }
        pencil_free(&p);
    }
    expect_serving();
}

static void zero_is_no_default_in_lapacks_routines(void)
{
    pencil p = variant_pencil(0, 4);
    for (int k = 0; k < 2; k++) {
        call c = {.via = &INTERFACES[k ? VIA_FORTRAN_SYGVD : VIA_C], .jobz = 'V', .uplo = 'L'};
        EXPECT_REFUSED_WITH(itype = 0, -1, "itype");
        EXPECT_REFUSED_WITH(jobz = 0, -2, "jobz");
        EXPECT_REFUSED_WITH(uplo = 0, -3, "uplo");
        EXPECT_REFUSED_WITH(a.ld = 0, -6, "lda");
        EXPECT_REFUSED_WITH(b.ld = 0, -8, "ldb");
    }
    pencil_free(&p);
}

static void the_first_bad_argument_is_named(void)
{
    double x = 1;
    expect_failure(eigmux_dsygvd(NULL, 0, 'X', 'X', -1, &x, 0, &x, 0, &x), -1, "itype");
    expect_failure(eigmux_dsygvd(NULL, 1, 'X', 'X', -1, &x, 0, &x, 0, &x), -2, "jobz");
    expect_failure(eigmux_dsygvd(NULL, 1, 'N', 'X', -1, &x, 0, &x, 0, &x), -3, "uplo");
    expect_failure(eigmux_dsygvd(NULL, 1, 'N', 'U', -1, &x, 0, &x, 0, &x), -4, "n is");
    expect_failure(eigmux_dsygvd(NULL, 1, 'N', 'U', 0, &x, 0, &x, 0, &x), -6, "lda");
    expect_failure(eigmux_dsygvd(NULL, 1, 'N', 'U', 0, &x, 1, &x, 0, &x), -8, "ldb");
    expect_success(eigmux_dsygvd(NULL, 1, 'N', 'U', 0, NULL, 1, NULL, 1, NULL));
}

static void bad_fields_of_a_problem(void)
{
    pencil p = variant_pencil(0, 4);
    call c = {.via = &INTERFACES[VIA_SUBMIT], .jobz = 'V', .uplo = 'L'};
    EXPECT_REFUSED_WITH(size = 0, EIGMUX_EINVAL, "size");
    EXPECT_REFUSED_WITH(type = EIGMUX_INT32, EIGMUX_EINVAL, "type");
    EXPECT_REFUSED_WITH(type = 99, EIGMUX_EINVAL, "type");
    EXPECT_REFUSED_WITH(range = 'X', EIGMUX_EINVAL, "range");
    EXPECT_REFUSED_WITH(range = 'I', EIGMUX_EINVAL, "range");
    EXPECT_REFUSED_WITH(count = -1, EIGMUX_EINVAL, "count");
    EXPECT_REFUSED_WITH(vectors.ld = 3, EIGMUX_EINVAL, "vectors");
    EXPECT_REFUSED_WITH(factor.ld = 3, EIGMUX_EINVAL, "factor");
    EXPECT_REFUSED_WITH(deadline = NAN, EIGMUX_EINVAL, "deadline");
    EXPECT_REFUSED_WITH(device = EIGMUX_ON_DEVICE(1000), EIGMUX_EINVAL, "device");
    expect_failure(eigmux_solve(NULL, NULL), EIGMUX_EINVAL, "");
    pencil_free(&p);
    expect_serving();
}

static void arrays_that_leave_their_buffers(void)
{
    pencil p = variant_pencil(0, 4);
    call c = {.via = &INTERFACES[VIA_BUFFERS], .jobz = 'V', .uplo = 'L'};
    EXPECT_REFUSED_WITH(a.offset = -8, EIGMUX_EINVAL, "");
    EXPECT_REFUSED_WITH(a.offset += 1, EIGMUX_EINVAL, "align");
    EXPECT_REFUSED_WITH(b.offset = INT64_MAX - 7, EIGMUX_EINVAL, "");
    EXPECT_REFUSED_WITH(w.offset = eigmux_buffer_size(s.problem.w.buffer) - 24, EIGMUX_EINVAL, "");
    EXPECT_REFUSED_WITH(a.ld = 1000, EIGMUX_EINVAL, "");
    EXPECT_REFUSED_WITH(count = 1000, EIGMUX_EINVAL, "");
    pencil_free(&p);
    expect_serving();
}

static int order_in_turn(int k)
{
    return (int[]){6, 70, 1, 33, 140}[k % by_form(5, 5, 4)];
}

static void indefinite_b_names_its_minor(void)
{
    for (int k = 0; k < by_form(3 * VARIANTS, VARIANTS, 6); k++) {
        pencil p = variant_pencil(k, order_in_turn(k));
        int orders[] = {p.n, 1, (p.n + 1) / 2};
        int info = spoil_minor(&p, orders[(k + k / 3) % 3]);
        expect_pencil_refused("indefinite", &p, k, info, "positive definite");
        pencil_free(&p);
    }
    expect_serving();
}

/* On an H100, a complex128 B of order 224 has got past cuSOLVER's factorization in this way. */
static void a_bad_last_pivot_at_the_edge_of_a_tile(void)
{
    for (int k = 0; k < PENCIL_TYPES * by_form(7, 2, 1); k++) {
        pencil p = variant_pencil(k, 96 + (k / PENCIL_TYPES + 4) % 7 * 32);
        pencil_set(&p, p.b, p.n - 1, p.n - 1, -1);
        expect_pencil_refused("indefinite", &p, k, 2 * p.n, "positive definite");
        pencil_free(&p);
    }
}

static void nan_and_inf_are_refused(void)
{
    static const double invalid[] = {NAN, INFINITY, -INFINITY};
    uint64_t seed = 1;
    for (int k = 0; k < by_form(10 * VARIANTS, 2 * VARIANTS, 8); k++) {
        pencil p = variant_pencil(k, order_in_turn(k));
        int ends[] = {0, p.n - 1, (int)(random_bits(&seed) % p.n)};
        int row = ends[random_bits(&seed) % 3], column = ends[random_bits(&seed) % 3];
        double value = invalid[random_bits(&seed) % 3];
        bool imaginary = SCALARS[p.type].is_complex && row != column && random_bits(&seed) % 2;
        bool in_b = random_bits(&seed) % 2;
        pencil_set(&p, in_b ? p.b : p.a, row, column,
                   imaginary ? __builtin_complex(0.0, value) : value);
        if (!in_b && k % 7 == 0)
            pencil_drop_b(&p);
        expect_pencil_refused(in_b ? "invalid B" : "invalid A", &p, k, EIGMUX_ENONFINITE, "NaN");
        pencil_free(&p);
    }
    expect_serving();
}

/* Every entry is finite, but the largest eigenvalue is n / 2 times the largest number. */
static void a_result_that_overflows_is_refused(void)
{
    for (int k = 0; k < by_form(VARIANTS, VARIANTS, 4); k++) {
        pencil p = variant_pencil(k, k % 5 ? 12 : 70);
        for (int j = 0; j < p.n; j++)
            for (int i = j; i < p.n; i++)
                pencil_set(&p, p.a, i, j, SCALARS[p.type].largest / 2);
        if (k % 7 == 2)
            pencil_drop_b(&p);
        expect_pencil_refused("overflowing", &p, k, EIGMUX_ENONFINITE, "overflow");
        pencil_free(&p);
    }
    expect_serving();
}

/* The arrays are address space that faults when touched, so the refusal must come first. */
static void expect_too_big(int64_t n, int64_t count)
{
    const size_t span = (size_t)1 << 40;
    describe("n %lld, count %lld", (long long)n, (long long)count);
    char *space =
        mmap(NULL, 3 * span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED)
        skip_because("the address space is limited");
    eigmux_problem problem = {.size = sizeof problem,
                              .jobz = 'V',
                              .n = n,
                              .count = count,
                              .a.host = space,
                              .b.host = space + span,
                              .w.host = space + 2 * span};
    expect_no_room(eigmux_solve(NULL, &problem));
    munmap(space, 3 * span);
}

static void a_problem_too_big_for_the_device(void)
{
    expect_too_big(300000, 0);
    expect_too_big(INT_MAX, 0);
    expect_too_big(INT64_MAX, 0);
    expect_too_big(2048, 30000);
    expect_too_big(1, INT64_MAX);
    expect_serving();
}

GROUP(failures, CASE(bad_arguments_get_lapacks_numbers),
      CASE(zero_is_no_default_in_lapacks_routines), CASE(the_first_bad_argument_is_named),
      CASE(bad_fields_of_a_problem), CASE(arrays_that_leave_their_buffers),
      CASE(indefinite_b_names_its_minor), CASE(a_bad_last_pivot_at_the_edge_of_a_tile),
      CASE(nan_and_inf_are_refused), CASE(a_result_that_overflows_is_refused),
      CASE(a_problem_too_big_for_the_device))
