/* Random vectors, whose sum must be right bit for bit. */
#include <stdlib.h>
#include <string.h>

#include "tests/bench/failure.h"
#include "tests/bench/workload.h"
#include "tests/support/pencil.h"

typedef struct add_workload {
    workload base;
    void *a, *b, *sum;
} add_workload;

void add_in_loop(eigmux_type type, size_t n, const void *a, const void *b, void *c)
{
    if (type == EIGMUX_FLOAT64)
        for (size_t i = 0; i < n; i++)
            ((double *)c)[i] = ((const double *)a)[i] + ((const double *)b)[i];
    else if (type == EIGMUX_FLOAT32)
        for (size_t i = 0; i < n; i++)
            ((float *)c)[i] = ((const float *)a)[i] + ((const float *)b)[i];
    else
        for (size_t i = 0; i < n; i++)
            ((uint32_t *)c)[i] = ((const uint32_t *)a)[i] + ((const uint32_t *)b)[i];
}

static size_t element_bytes(eigmux_type type)
{
    return type == EIGMUX_INT32 ? sizeof(int32_t) : SCALARS[type].bytes;
}

static void *random_vector(eigmux_type type, size_t n, uint64_t *state)
{
    void *vector = zeroed(n, element_bytes(type));
    for (size_t i = 0; i < n; i++)
        if (type == EIGMUX_FLOAT64)
            ((double *)vector)[i] = random_uniform(state);
        else if (type == EIGMUX_FLOAT32)
            ((float *)vector)[i] = (float)random_uniform(state);
        else
            ((uint32_t *)vector)[i] = (uint32_t)random_bits(state);
    return vector;
}

static bool check(workload *work, const void *const results[ARRAYS], bool must_ascend)
{
    (void)must_ascend;
    const add_workload *add = (add_workload *)work;
    return memcmp(results[ARRAY_OUT], add->sum, work->arrays[ARRAY_OUT].bytes) == 0 ||
           fail("the sum is wrong");
}

static void destroy(workload *work)
{
    add_workload *add = (add_workload *)work;
    free(add->a);
    free(add->b);
    free(add->sum);
    free(add);
}

static workload *create(const workload_input *input)
{
    uint64_t state = input->seed;
    size_t bytes = input->n * element_bytes(input->type);
    add_workload *add = zeroed(1, sizeof *add);
    add->a = random_vector(input->type, input->n, &state);
    add->b = random_vector(input->type, input->n, &state);
    add->sum = zeroed(bytes, 1);
    add_in_loop(input->type, input->n, add->a, add->b, add->sum);
    add->base = (workload){
        .type = input->type,
        .n = input->n,
        .arrays = {{bytes, add->a, false}, {bytes, add->b, false}, {bytes, add->a, true}},
        .check = check,
        .destroy = destroy};
    return &add->base;
}

const operation ADD = {
    {[EIGMUX_FLOAT64] = "dadd", [EIGMUX_FLOAT32] = "sadd", [EIGMUX_INT32] = "iadd"}, create};
