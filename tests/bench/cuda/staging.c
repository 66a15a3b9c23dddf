#include "tests/bench/cuda/staging.h"

#include "tests/bench/failure.h"

static bool has_copies(const staging *g)
{
    return g->side && g->side->who->memory != &MEMORY_DEVICE;
}

bool staging_open(staging *g, const side *s, int infos)
{
    *g = (staging){.side = s, .infos = infos};
    for (int k = 0; k < ARRAYS; k++)
        if (!has_copies(g))
            g->arrays[k] = s->arrays[k];
        else if (!CUDA_OK(cudaMalloc(&g->arrays[k], s->work->arrays[k].bytes)))
            return false;
    return CUDA_OK(cudaStreamCreateWithFlags(&g->stream, cudaStreamNonBlocking)) &&
           CUDA_OK(cudaMalloc(&g->device_info, infos * sizeof(int))) &&
           CUDA_OK(cudaMallocHost(&g->pinned_info, infos * sizeof(int)));
}

void staging_close(const staging *g)
{
    if (g->stream)
        CUDA_OK(cudaStreamDestroy(g->stream));
    if (g->pinned_info)
        CUDA_OK(cudaFreeHost(g->pinned_info));
    CUDA_OK(cudaFree(g->device_info));
    for (int k = 0; k < ARRAYS && has_copies(g); k++)
        CUDA_OK(cudaFree(g->arrays[k]));
}

static bool copy_in(const staging *g, int array)
{
    return CUDA_OK(cudaMemcpyAsync(g->arrays[array], g->side->arrays[array],
                                   g->side->work->arrays[array].bytes, cudaMemcpyHostToDevice,
                                   g->stream));
}

static bool copy_out(const staging *g, void *host, const void *device, size_t bytes)
{
    return bytes == 0 ||
           CUDA_OK(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, g->stream));
}

bool staging_begin(const staging *g)
{
    return !has_copies(g) ||
           (copy_in(g, ARRAY_A) && (g->side->work->task.is_standard || copy_in(g, ARRAY_B)));
}

bool staging_finish(const staging *g)
{
    const side *s = g->side;
    const int *info = g->pinned_info;
    if (!copy_out(g, g->pinned_info, g->device_info, g->infos * sizeof(int)))
        return false;
    for (int k = 0; k < ARRAYS && has_copies(g); k++)
        if (!copy_out(g, s->arrays[k], g->arrays[k], workload_result_bytes(s->work, k)))
            return false;
    if (!CUDA_OK(cudaStreamSynchronize(g->stream)))
        return false;
    for (int k = 0; k < g->infos; k++)
        if (info[k] != 0)
            return fail("cuSOLVER's info for member %d is %d", k % s->work->count, info[k]);
    return true;
}
