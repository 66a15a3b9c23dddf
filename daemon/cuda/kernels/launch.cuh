#pragma once

#include <cuda_runtime.h>

struct Launch {
    dim3 grid;
    int threads;
    cudaStream_t stream;
};

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), const Launch &how, Arguments... arguments)
{
    const cudaLaunchConfig_t config = {how.grid, dim3(how.threads), 0, how.stream, nullptr, 0};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

#define TRY_CUDA(call)                                                                             \
    do {                                                                                           \
        const cudaError_t tried_ = (call);                                                         \
        if (tried_ != cudaSuccess)                                                                 \
            return tried_;                                                                         \
    } while (0)
