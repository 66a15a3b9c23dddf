/* A back end for tests: the one at $AS_GPU_BACKEND, describing itself as a whole card of the
 * compute capability $AS_GPU_MAJOR. The drop-in's defaults send nothing to a CPU. */
#include "daemon/backend.h"

#include <dlfcn.h>
#include <stdlib.h>

static const backend *inner;
static long major;
backend posing __asm__("eigmux_backend");

static int describe(int device, eigmux_device_info *info, fault *f)
{
    TRY(inner->describe(device, info, f));
    info->compute_major = major;
    info->multiprocessors = 132;
    return 0;
}

static int run(backend_lane *lane, task *t, fault *f)
{
    const int code = inner->run(lane, t, f);
    t->route = "posing";
    return code;
}

__attribute__((constructor)) static void pose(void)
{
    const char *path = getenv("AS_GPU_BACKEND"), *capability = getenv("AS_GPU_MAJOR");
    void *module = path && capability ? dlopen(path, RTLD_NOW) : NULL;
    if (!module)
        abort();
    inner = dlsym(module, "eigmux_backend");
    major = strtol(capability, NULL, 10);
    posing = *inner;
    posing.describe = describe;
    posing.run = run;
}
