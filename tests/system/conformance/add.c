/* Vector adds in every type and placement. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/scalar.h"
#include "tests/system/conformance/harness/suite.h"
#include "tests/system/conformance/harness/sum.h"

/* Type and placement both change with k, and the first nine are all their pairs. */
static sum sum_in_turn(int k, size_t n)
{
    place where = (k + k / SUM_TYPE_COUNT) % PLACES;
    return (sum){.type = SUM_TYPES[k % SUM_TYPE_COUNT], .n = n, .places = {where, where, where}};
}

enum { PAIRS = SUM_TYPE_COUNT * PLACES };

static void lengths(void)
{
    static const size_t sizes[] = {0, 1, 3, 1025, 100003, 2, 4, 5, 31, 255, 256, 4096, 1048577};
    for (int k = 0; k < PAIRS * by_form(COUNT_OF(sizes), COUNT_OF(sizes) - 1, 5); k++) {
        sum s = sum_in_turn(k, sizes[k / PAIRS]);
        sum_verify(&s);
    }
}

/* Ordinary arrays this long are sent in pieces. */
static void longer_than_64_mebibytes(void)
{
    for (int k = 0; k < by_form(5, 2, 1); k++) {
        sum s = sum_in_turn(k, 0);
        s.n = (65 << 20) / sum_element_bytes(s.type) + 3;
        s.skews[1] = 1;
        s.aliasing = k == 0 || k == 4 ? C_IS_A : ALL_APART;
        if (k >= PLACES)
            s.places[k % 2] = ORDINARY;
        sum_verify(&s);
    }
}

/* Wide loads need all three arrays aligned alike, so each offset is varied by itself. */
static void misaligned_starts(void)
{
    for (int skews = 1; skews < 4 * 4 * 4; skews += by_form(1, 5, 20))
        for (int k = 0; k < PAIRS; k++) {
            sum s = sum_in_turn(k, skews % 3 ? 20011 + skews : 1 + skews / 3);
            s.skews[0] = skews % 4;
            s.skews[1] = skews / 4 % 4;
            s.skews[2] = skews / 16;
            sum_verify(&s);
        }
}

static void mixed_placements(void)
{
    for (int k = 0; k < 27 * by_form(6, 6, 1); k++) {
        sum s = {.type = SUM_TYPES[(k + k / 27) % SUM_TYPE_COUNT],
                 .n = k % 2 ? 77 : 70001,
                 .places = {k % 3, k / 3 % 3, k / 9 % 3},
                 .skews = {k % 5, 0, k % 4}};
        sum_verify(&s);
    }
}

static void in_place(void)
{
    for (aliasing how = C_IS_A; how < ALIASINGS; how++)
        for (int k = 0; k < PAIRS * by_form(2, 2, 1); k++) {
            sum s = sum_in_turn(k, (k + how) % 2 ? 33 : 300007);
            s.aliasing = how;
            s.skews[0] = k % 4;
            sum_verify(&s);
        }
}

static eigmux_array shifted(const block *b, size_t bytes)
{
    eigmux_array array = block_array(b);
    if (array.host)
        array.host = (char *)array.host + bytes;
    else
        array.offset += (int64_t)bytes;
    return array;
}

static void partial_overlap_is_refused(void)
{
    enum { N = 100, APART = 4 * N };
    static const int starts[][OPERANDS] = {
        {0, APART, 1}, {1, APART, 0}, {APART, 0, N - 1}, {APART, N - 1, 0}, {0, 1, 0}};
    for (int k = 0; k < PAIRS * COUNT_OF(starts); k++) {
        sum s = sum_in_turn(k, N);
        size_t element = sum_element_bytes(s.type);
        const int *at = starts[k / PAIRS];
        describe("%s, a at %d, b at %d, c at %d", PLACE_NAMES[s.places[0]], at[0], at[1], at[2]);
        block b = block_create(s.places[0], (APART + N) * element, 0);
        block_store(&b);
        eigmux_array arrays[OPERANDS];
        for (int operand = 0; operand < OPERANDS; operand++)
            arrays[operand] = shifted(&b, at[operand] * element);
        expect_failure(sum_call(s.type, N, arrays), EIGMUX_EINVAL, "overlap");
        block_fetch(&b);
        block_expect_wanted(&b, "the block");
        block_free(&b);
    }
}

static void neighbours_do_not_overlap(void)
{
    int32_t x[] = {1, 2, 0, 0, 30, 40};
    expect_success(eigmux_iadd(NULL, 2, x, x + 4, x + 2));
    expect(x[2] == 31 && x[3] == 42, "the sums are %d and %d", x[2], x[3]);
}

static void bad_arguments(void)
{
    double x[2] = {1, 2};
    eigmux_array host = {.host = x}, device = {0};
    expect_failure(eigmux_dadd(NULL, 2, NULL, x, x), EIGMUX_EINVAL, "a is missing");
    expect_failure(eigmux_dadd(NULL, 2, x, NULL, x), EIGMUX_EINVAL, "b is missing");
    expect_failure(eigmux_dadd(NULL, 2, x, x, NULL), EIGMUX_EINVAL, "c is missing");
    expect_success(eigmux_dadd(NULL, 0, NULL, NULL, NULL));
    expect_failure(eigmux_add(NULL, EIGMUX_COMPLEX64, 2, &host, &host, &host), EIGMUX_EINVAL,
                   "type");
    expect(eigmux_dadd(NULL, SIZE_MAX, x, x, x) <= EIGMUX_EINVAL, "a length of SIZE_MAX was taken");
    expect_success(eigmux_buffer_alloc(NULL, sizeof x - 1, &device.buffer));
    expect_failure(eigmux_add(NULL, EIGMUX_FLOAT64, 2, &device, &host, &host), EIGMUX_EINVAL, "");
    expect_failure(eigmux_add(NULL, EIGMUX_FLOAT64, 2, &host, &host, &device), EIGMUX_EINVAL, "");
    expect(x[0] == 1 && x[1] == 2, "the array is now %g, %g", x[0], x[1]);
    eigmux_buffer_free(device.buffer);
}

/* Adds each of `count` values to each, in every placement. */
static void verify_all_pairs(eigmux_type type, const void *values, int count)
{
    size_t element = sum_element_bytes(type), n = (size_t)count * count;
    char *a = zeroed(n, element), *b = zeroed(n, element);
    for (size_t k = 0; k < n; k++) {
        memcpy(a + k * element, (const char *)values + k % count * element, element);
        memcpy(b + k * element, (const char *)values + k / count * element, element);
    }
    for (place where = 0; where < PLACES; where++)
        sum_verify(&(sum){.type = type, .n = n, .places = {where, where, where}, .a = a, .b = b});
    free(a);
    free(b);
}

#define SPECIALS(T)                                                                                \
    0.0F, -0.0F, 1, -1, 1 + T##_EPSILON, T##_EPSILON / 2, INFINITY, -INFINITY, NAN, T##_MAX,       \
        -T##_MAX, T##_MIN, -T##_MIN, T##_MIN * 1.5F, T##_MIN / 2, T##_TRUE_MIN, -T##_TRUE_MIN

static void ieee_specials_and_subnormals(void)
{
    const float floats[] = {SPECIALS(FLT)};
    const double doubles[] = {SPECIALS(DBL)};
    verify_all_pairs(EIGMUX_FLOAT32, floats, COUNT_OF(floats));
    verify_all_pairs(EIGMUX_FLOAT64, doubles, COUNT_OF(doubles));
}

static void integers_wrap_around(void)
{
    const int32_t values[] = {0, 1, -1, INT32_MAX, INT32_MIN, INT32_MIN + 1, 1 << 30};
    verify_all_pairs(EIGMUX_INT32, values, COUNT_OF(values));
}

GROUP(add, CASE(lengths), CASE(longer_than_64_mebibytes), CASE(misaligned_starts),
      CASE(mixed_placements), CASE(in_place), CASE(partial_overlap_is_refused),
      CASE(neighbours_do_not_overlap), CASE(bad_arguments), CASE(ieee_specials_and_subnormals),
      CASE(integers_wrap_around))
