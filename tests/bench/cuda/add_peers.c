/* What an add is measured against: the usual CUDA program, and plain copies that move as many bytes
 * as the add must, so that the ratio of the times is the ratio of the rates. */
#include <string.h>

#include "tests/bench/cuda/add_kernel.h"
#include "tests/bench/cuda/gpu.h"
#include "tests/bench/failure.h"

static bool add_as_usual(side *s)
{
    size_t bytes = s->work->arrays[ARRAY_A].bytes;
    void *a = NULL, *b = NULL, *c = NULL;
    bool ok = CUDA_OK(cudaMalloc(&a, bytes)) && CUDA_OK(cudaMalloc(&b, bytes)) &&
              CUDA_OK(cudaMalloc(&c, bytes)) &&
              CUDA_OK(cudaMemcpy(a, s->arrays[ARRAY_A], bytes, cudaMemcpyHostToDevice)) &&
              CUDA_OK(cudaMemcpy(b, s->arrays[ARRAY_B], bytes, cudaMemcpyHostToDevice)) &&
              CUDA_OK(launch_usual_add(s->work->type, s->work->n, a, b, c)) &&
              CUDA_OK(cudaMemcpy(s->arrays[ARRAY_OUT], c, bytes, cudaMemcpyDeviceToHost));
    ok &= CUDA_OK(cudaFree(a));
    ok &= CUDA_OK(cudaFree(b));
    ok &= CUDA_OK(cudaFree(c));
    return ok;
}

const method USUAL_CUDA_ADD = {.run = add_as_usual};

enum { TERMS = 2 };

/* Copies the first `bytes` of each of an add's terms to the device. */
typedef struct copier {
    size_t bytes[TERMS];
    void *targets[TERMS];
} copier;

static bool open_copier(side *s, size_t bytes_of_b)
{
    copier *copy = s->state;
    copy->bytes[ARRAY_A] = s->work->arrays[ARRAY_A].bytes;
    copy->bytes[ARRAY_B] = bytes_of_b;
    return CUDA_OK(cudaMalloc(&copy->targets[ARRAY_A], copy->bytes[ARRAY_A])) &&
           CUDA_OK(cudaMalloc(&copy->targets[ARRAY_B], copy->bytes[ARRAY_B]));
}

/* An add reads two arrays and writes one. A copy of one and a half reads and writes as much. */
static bool open_device_copy(side *s)
{
    return open_copier(s, s->work->arrays[ARRAY_B].bytes / 2);
}

/* The two terms alone: the add is given no time for bringing its sum back. */
static bool open_link_copy(side *s)
{
    return open_copier(s, s->work->arrays[ARRAY_B].bytes);
}

static bool clear_targets(side *s)
{
    copier *copy = s->state;
    for (int k = 0; k < TERMS; k++)
        if (!CUDA_OK(cudaMemset(copy->targets[k], 0, copy->bytes[k])))
            return false;
    return CUDA_OK(cudaDeviceSynchronize());
}

static bool copy_terms(side *s)
{
    copier *copy = s->state;
    for (int k = 0; k < TERMS; k++)
        if (!CUDA_OK(cudaMemcpyAsync(copy->targets[k], s->arrays[k], copy->bytes[k],
                                     cudaMemcpyDefault, NULL)))
            return false;
    return CUDA_OK(cudaStreamSynchronize(NULL));
}

/* Each target comes back by way of the array for the sum, which has no other use here. */
static bool check_targets(side *s)
{
    copier *copy = s->state;
    for (int k = 0; k < TERMS; k++) {
        if (!CUDA_OK(cudaMemcpy(s->arrays[ARRAY_OUT], copy->targets[k], copy->bytes[k],
                                cudaMemcpyDefault)))
            return false;
        const void *copied = side_read(s, ARRAY_OUT);
        if (!copied || memcmp(copied, s->work->arrays[k].initial, copy->bytes[k]) != 0)
            return fail("the copy is wrong");
    }
    return true;
}

static void close_copier(side *s)
{
    copier *copy = s->state;
    for (int k = 0; k < TERMS; k++)
        CUDA_OK(cudaFree(copy->targets[k]));
}

#define COPY_STEPS                                                                                 \
    .state_bytes = sizeof(copier), .before = clear_targets, .run = copy_terms,                     \
    .check = check_targets, .close = close_copier

const method DEVICE_COPY = {.open = open_device_copy, COPY_STEPS};
const method LINK_COPY = {.open = open_link_copy, COPY_STEPS};
