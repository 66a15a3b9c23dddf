// The one place where kernels are launched, and where they find their shared memory.
#pragma once

#include "daemon/cuda/kernels/grid.cuh"

template <class T> __device__ __forceinline__ T *shared_memory()
{
    extern __shared__ __align__(128) char shared_bytes[];
    return reinterpret_cast<T *>(shared_bytes);
}

// Lanes launch one kernel with different sizes at once, so each asks for the same, largest limit.
template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), const Launch &how, Arguments... arguments)
{
    if (how.shared_bytes > PLAIN_SHARED_BYTES)
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             HOPPER_SHARED_BYTES);
#ifdef EIGMUX_HOPPER
    cudaLaunchAttribute attribute = {};
    if (how.residence == Launch::CLUSTER) {
        cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
        attribute.id = cudaLaunchAttributeClusterDimension;
        attribute.val.clusterDim = {how.grid.x, 1, 1};
    } else {
        attribute.id = cudaLaunchAttributeCooperative;
        attribute.val.cooperative = how.residence == Launch::COOPERATIVE;
    }
    const cudaLaunchConfig_t config = {how.grid,   dim3(how.threads), how.shared_bytes,
                                       how.stream, &attribute,        1};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
#else
    kernel<<<how.grid, how.threads, how.shared_bytes, how.stream>>>(arguments...);
    return cudaGetLastError();
#endif
}
