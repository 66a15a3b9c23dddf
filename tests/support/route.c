#include "tests/support/route.h"

#include <stdlib.h>
#include <string.h>

enum { FUSED_ORDER = 64, PCIE_MULTIPROCESSORS = 114, SXM_MULTIPROCESSORS = 128 };

/* A PCIe card is short of multiprocessors for the later stages of the reduction. */
static int64_t largest_onchip_order(const eigmux_device_info *gpu, eigmux_type type, bool is_whole)
{
    bool is_wide = type == EIGMUX_COMPLEX128;
    if (gpu->multiprocessors < SXM_MULTIPROCESSORS)
        return gpu->multiprocessors * (is_wide ? 4 : 8);
    if (is_whole || type == EIGMUX_FLOAT32)
        return is_wide ? 2048 : 3072;
    return is_wide ? 1920 : type == EIGMUX_FLOAT64 ? 2560 : 2816;
}

const char *route_on_gpu(const char *backend, const eigmux_device_info *gpu, eigmux_type type,
                         int64_t n, bool is_whole)
{
    bool is_whole_hopper = gpu->compute_major == 9 && gpu->multiprocessors >= PCIE_MULTIPROCESSORS;
    if (!is_whole_hopper || strcmp(backend, "cusolver") == 0)
        return "cusolver";
    if (n <= FUSED_ORDER)
        return "fused";
    const char *preferred = getenv("EIGMUX_ROUTE");
    if (preferred && strcmp(preferred, "twostage") == 0)
        return "twostage";
    return n > largest_onchip_order(gpu, type, is_whole) ? "twostage" : "onchip";
}
