/* The CUDA back end as it is, but for its warm-up, its graphs and cuSOLVER's eigensolver. */
#define eigmux_backend cuda_backend
#include "daemon/cuda/preload.h"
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

int preload_solve(backend_lane *lane UNUSED, const route *way UNUSED, eigmux_type type UNUSED,
                  int n UNUSED, int count UNUSED, fault *f UNUSED)
{
    return 0;
}

int replay_run(replays *r UNUSED, uint64_t key UNUSED, cudaStream_t stream UNUSED,
               int (*queue)(void *context, fault *f), void *context, fault *f)
{
    return queue(context, f);
}

void replay_free(replays *r UNUSED)
{
}

__attribute__((constructor)) static void leave_out_the_warm_up(void)
{
    static const int none[] = {0};
    eigmux_backend = cuda_backend;
    eigmux_backend.warm_orders = none;
}
