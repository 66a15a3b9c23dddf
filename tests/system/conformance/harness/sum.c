#include "tests/system/conformance/harness/sum.h"

#include <math.h>
#include <string.h>

#include "tests/support/pencil.h"
#include "tests/system/conformance/harness/route.h"
#include "tests/system/conformance/harness/suite.h"

const eigmux_type SUM_TYPES[SUM_TYPE_COUNT] = {EIGMUX_INT32, EIGMUX_FLOAT32, EIGMUX_FLOAT64};

static const char *const OPERAND_NAMES[OPERANDS] = {"a", "b", "c"};

/* Which block each of a, b and c is. */
static const int BLOCK_OF[ALIASINGS][OPERANDS] = {
    [ALL_APART] = {0, 1, 2}, [C_IS_A] = {0, 1, 0},   [C_IS_B] = {0, 1, 1},
    [B_IS_A] = {0, 0, 2},    [ALL_SAME] = {0, 0, 0},
};

size_t sum_element_bytes(eigmux_type type)
{
    return type == EIGMUX_INT32 ? sizeof(int32_t) : SCALARS[type].bytes;
}

static bool any_on_device(const eigmux_array arrays[OPERANDS])
{
    return arrays[0].buffer || arrays[1].buffer || arrays[2].buffer;
}

int sum_call(eigmux_type type, size_t n, const eigmux_array arrays[OPERANDS])
{
    if (any_on_device(arrays))
        return eigmux_add(NULL, type, n, &arrays[0], &arrays[1], &arrays[2]);
    if (type == EIGMUX_INT32)
        return eigmux_iadd(NULL, n, arrays[0].host, arrays[1].host, arrays[2].host);
    if (type == EIGMUX_FLOAT32)
        return eigmux_sadd(NULL, n, arrays[0].host, arrays[1].host, arrays[2].host);
    return eigmux_dadd(NULL, n, arrays[0].host, arrays[1].host, arrays[2].host);
}

static void fill(const sum *s, void *array, const void *given, uint64_t seed)
{
    if (given) {
        memcpy(array, given, s->n * sum_element_bytes(s->type));
        return;
    }
    for (size_t i = 0; i < s->n; i++)
        if (s->type == EIGMUX_INT32)
            ((uint32_t *)array)[i] = (uint32_t)random_bits(&seed);
        else
            scalar_set(s->type, array, i, random_uniform(&seed));
}

/* IEEE 754 leaves the bits of a NaN open, so any NaN that was seen stands for one that is wanted.
 */
#define ADD_FLOATS(real)                                                                           \
    for (size_t i = 0; i < s->n; i++) {                                                            \
        real exact = ((const real *)a)[i] + ((const real *)b)[i];                                  \
        real ours = ((const real *)seen)[i];                                                       \
        ((real *)c)[i] = isnan(exact) && isnan(ours) ? ours : exact;                               \
    }

static void add_here(const sum *s, const void *a, const void *b, void *c, const void *seen)
{
    if (s->type == EIGMUX_FLOAT32) {
        ADD_FLOATS(float)
    } else if (s->type == EIGMUX_FLOAT64) {
        ADD_FLOATS(double)
    } else {
        for (size_t i = 0; i < s->n; i++)
            ((uint32_t *)c)[i] = ((const uint32_t *)a)[i] + ((const uint32_t *)b)[i];
    }
}

static void sum_describe(const sum *s)
{
    const int *of = BLOCK_OF[s->aliasing];
    describe("add, %s, n %zu, %s = a + %s, on %s, %s and %s (skews %d, %d, %d)",
             s->type == EIGMUX_INT32 ? "int32" : SCALARS[s->type].name, s->n, OPERAND_NAMES[of[2]],
             OPERAND_NAMES[of[1]], PLACE_NAMES[s->places[0]], PLACE_NAMES[s->places[of[1]]],
             PLACE_NAMES[s->places[of[2]]], s->skews[0], s->skews[of[1]], s->skews[of[2]]);
}

static block create_operand(const sum *s, int k)
{
    size_t element = sum_element_bytes(s->type);
    block b = block_create(s->places[k], s->n * element, s->skews[k] * element);
    /* c starts as numbers too, or one that was never written could pass for a NaN. */
    fill(s, block_wanted(&b), (const void *[]){s->a, s->b, NULL}[k], s->n * OPERANDS + k);
    block_store(&b);
    return b;
}

void sum_verify(const sum *s)
{
    const int *of = BLOCK_OF[s->aliasing];
    block blocks[OPERANDS] = {0};
    eigmux_array arrays[OPERANDS];
    sum_describe(s);
    for (int k = 0; k < OPERANDS; k++) {
        if (of[k] == k)
            blocks[k] = create_operand(s, k);
        arrays[k] = block_array(&blocks[of[k]]);
    }

    bool added = expect_success(sum_call(s->type, s->n, arrays));
    if (added && s->n > 0)
        expect_add_route(s->n, any_on_device(arrays));
    for (int k = 0; k < OPERANDS; k++)
        block_fetch(&blocks[k]);
    if (added)
        add_here(s, block_wanted(&blocks[0]), block_wanted(&blocks[of[1]]),
                 block_wanted(&blocks[of[2]]), block_seen(&blocks[of[2]]));
    for (int k = 0; k < OPERANDS; k++) {
        block_expect_wanted(&blocks[k], OPERAND_NAMES[k]);
        block_free(&blocks[k]);
    }
}
