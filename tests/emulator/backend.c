/* The CUDA back end as it is, but for its warm-up and the route that has no kernels to speak of. */
#define eigmux_backend cuda_backend
#include "daemon/cuda/route.h"
#undef eigmux_backend

backend eigmux_backend;

static bool serves(const backend_lane *lane UNUSED, const request *r UNUSED)
{
    return true;
}

static int measure(backend_lane *lane UNUSED, const request *r UNUSED, int *at_once UNUSED,
                   size_t *bytes UNUSED, fault *f)
{
    return FAIL(f, EIGMUX_EUNSUPPORTED, "cuSOLVER's eigensolver is not emulated");
}

const route cusolver_route = {"cusolver", serves, measure, NULL};

__attribute__((constructor)) static void leave_out_the_warm_up(void)
{
    static const int none[] = {0};
    eigmux_backend = cuda_backend;
    eigmux_backend.warm_orders = none;
}
