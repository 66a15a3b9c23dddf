#include "tests/system/conformance/harness/route.h"

#include <stdlib.h>
#include <string.h>

#include "tests/system/conformance/harness/suite.h"

/* Between these sizes `auto` may choose either route. */
enum { TINY_ORDER = 16, LARGE_ORDER = 256, TINY_LENGTH = 1000 };

enum { FUSED_ORDER = 64, ONCHIP_ORDER = 2048 };

static void expect_route(const char *cpu, const char *gpu, bool tiny, bool needs_gpu)
{
    bool automatic = getenv("EIGMUX_TEST_AUTO");
    bool may_use_cpu = !daemon_has_gpu() || (automatic && !needs_gpu);
    bool may_use_gpu = daemon_has_gpu() && (!automatic || needs_gpu || !tiny);
    const char *route = eigmux_last_route();
    expect((may_use_cpu && strcmp(route, cpu) == 0) || (may_use_gpu && strcmp(route, gpu) == 0),
           "the route is \"%s\", not \"%s\"", route, may_use_gpu ? gpu : cpu);
}

/* Our own kernels serve a whole H100 or H200, unless the daemon was told to leave them out. */
static const char *gpu_route(int n)
{
    static _Atomic int has_kernels = -1;
    if (has_kernels < 0) {
        eigmux_device_info device = daemon_device(0);
        has_kernels = device.compute_major == 9 && device.multiprocessors >= 128 &&
                      !getenv("EIGMUX_TEST_CUSOLVER");
    }
    return !has_kernels || n > ONCHIP_ORDER ? "cusolver" : n > FUSED_ORDER ? "onchip" : "fused";
}

void expect_solve_route(int n, int members, bool on_device)
{
    expect_route("lapack", gpu_route(n), n <= TINY_ORDER && members == 1,
                 on_device || n >= LARGE_ORDER);
}

void expect_add_route(size_t n, bool on_device)
{
    expect_route("add-cpu", "add-cuda", n <= TINY_LENGTH, on_device);
}
