// Stands in for the header of the same name.
#pragma once

#include "tests/emulator/threads.h"

template <class T> T *shared_memory()
{
    return reinterpret_cast<T *>(emulator::shared_memory());
}

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), const Launch &how, Arguments... arguments)
{
    if (how.shared_bytes > 227 << 10 || how.threads > 1024 || how.threads % 32 != 0 ||
        max(how.grid.y, how.grid.z) > 65535 ||
        (how.residence == Launch::CLUSTER && how.grid.x > 16))
        return cudaErrorInvalidValue;
    emulator::run(how, [&] { kernel(arguments...); });
    return cudaSuccess;
}
