#include "daemon/cuda/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Our own kernels take a few multiprocessors for a small problem, so about 16 fill the GPU.
 * cuSOLVER's solves overlap little, and each lane's handles cost memory. */
enum { OWN_LANES = 16, LIBRARY_LANES = 4 };
/* Every whole H100 or H200 has this many multiprocessors. A slice of one may not fit a cluster. */
enum { FULL_HOPPER = 114 };

bool cuda_runs_own_kernels(int device)
{
    int major = 0, multiprocessors = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    return major == 9 && multiprocessors >= FULL_HOPPER;
}

int cuda_start(backend_capacity *capacity, fault *f)
{
    /* By default only eight streams run side by side. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", false);
    /* cuBLAS would keep 32 MiB twice over for each handle, and cuSOLVER has one of its own. */
    setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:2", false);
    *capacity = (backend_capacity){.lanes = LIBRARY_LANES, .least_speed = 2e9};
    const cudaError_t error = cudaGetDeviceCount(&capacity->devices);
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        return FAIL(f, EIGMUX_EDEVICE, "the NVIDIA driver (libcuda.so.1) is not installed");
    if (error == cudaErrorInsufficientDriver)
        return FAIL(f, EIGMUX_EDEVICE,
                    "the NVIDIA driver is for CUDA %d.%d, and this build needs one for CUDA %d",
                    driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    if (error == cudaErrorNoDevice && getenv("CUDA_VISIBLE_DEVICES"))
        return FAIL(f, EIGMUX_EDEVICE, "CUDA_VISIBLE_DEVICES=\"%s\" leaves no GPU to use",
                    getenv("CUDA_VISIBLE_DEVICES"));
    for (int device = 0; error == cudaSuccess && device < capacity->devices; device++)
        if (cuda_runs_own_kernels(device))
            capacity->lanes = OWN_LANES;
    return cuda_check(error, "starting CUDA", f);
}

static int use(int device, fault *f)
{
    return cuda_check(cudaSetDevice(device), "opening the GPU", f);
}

int cuda_open(int device, fault *f)
{
    static const struct {
        enum cudaDeviceAttr attribute;
        const char *name;
    } needs[] = {
        {cudaDevAttrCanUseHostPointerForRegisteredMem, "direct access to pinned host memory"},
        {cudaDevAttrMemoryPoolsSupported, "stream-ordered allocation"},
    };
    TRY(use(device, f));
    /* Lanes that wait inside a library would otherwise keep the loop and the clients from the
     * cores. */
    TRY(cuda_check(cudaSetDeviceFlags(cudaDeviceScheduleYield), "choosing how to wait", f));
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        int has;
        TRY(cuda_check(cudaDeviceGetAttribute(&has, needs[i].attribute, device), needs[i].name, f));
        if (!has)
            return FAIL(f, EIGMUX_EDEVICE, "GPU %d lacks %s", device, needs[i].name);
    }
    return 0;
}

int cuda_describe(int device, eigmux_device_info *info, fault *f)
{
    struct cudaDeviceProp p;
    size_t free_bytes, total_bytes;
    TRY(use(device, f));
    TRY(cuda_check(cudaGetDeviceProperties(&p, device), "reading the GPU's properties", f));
    TRY(cuda_check(cudaMemGetInfo(&free_bytes, &total_bytes), "reading the GPU's memory", f));
    *info = (eigmux_device_info){
        .compute_major = p.major,
        .compute_minor = p.minor,
        .multiprocessors = p.multiProcessorCount,
        .threads_per_multiprocessor = p.maxThreadsPerMultiProcessor,
        .threads_per_block = p.maxThreadsPerBlock,
        .total_bytes = (int64_t)total_bytes,
        .free_bytes = (int64_t)free_bytes,
        .max_grid = {p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]},
        .max_block = {p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]},
    };
    snprintf(info->name, sizeof info->name, "%s", p.name);
    return 0;
}

/* Unlike cudaMalloc and cudaFree, the stream-ordered forms stall no other lane. */
int cuda_alloc(int device, size_t bytes, char **memory, fault *f)
{
    void *made;
    TRY(use(device, f));
    TRY(cuda_check(cudaMallocAsync(&made, bytes, cudaStreamPerThread), "allocating", f));
    cudaError_t error = cudaMemsetAsync(made, 0, bytes, cudaStreamPerThread);
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(cudaStreamPerThread);
    if (error == cudaSuccess)
        *memory = made;
    else
        cuda_free(device, made, bytes);
    return cuda_check(error, "clearing memory", f);
}

/* These two fail only on a broken device, which the next job reports. */

void cuda_free(int device, char *memory, size_t bytes UNUSED)
{
    cudaSetDevice(device);
    cudaFreeAsync(memory, cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
}

void cuda_unpin(int device, char *memory)
{
    cudaSetDevice(device);
    cudaHostUnregister(memory);
}

int cuda_pin(int device, char *memory, size_t bytes, fault *f)
{
    TRY(use(device, f));
    /* Page faults are most of the time, and outside CUDA they stall no launch. */
    madvise(memory, bytes, MADV_POPULATE_WRITE);
    const unsigned flags = cudaHostRegisterPortable | cudaHostRegisterMapped;
    return cuda_check(cudaHostRegister(memory, bytes, flags), "pinning memory", f);
}
