#include "client/lapack/gain.h"

#include "client/lapack/settings.h"

typedef enum demand { MUCH, SOME, LITTLE, DEMANDS } demand;

/* The least orders, without and with B, from which OpenBLAS on one fast core is expected to take
 * about 1.5 times as long as the daemon, or for a few real eigenvalues as long. LAPACK saves more
 * than a GPU does when less is asked. */
static const int LEAST_ORDERS[GPU_KINDS][DEMANDS][2] = {
    [GPU_HOPPER] = {{80, 64}, {112, 96}, {128, 128}},
    [GPU_OTHER] = {{320, 320}, {512, 448}, {768, 640}},
};

/* A slice of a Hopper card is too small for the daemon's own kernels, and is left to cuSOLVER. */
enum { HOPPER = 9, WHOLE_CARD_MULTIPROCESSORS = 114 };

gpu_kind gain_kind_of(const eigmux_device_info *gpu)
{
    return gpu->compute_major == HOPPER && gpu->multiprocessors >= WHOLE_CARD_MULTIPROCESSORS
               ? GPU_HOPPER
               : GPU_OTHER;
}

/* A range by value must go to one solver whatever its jobz: callers count its eigenvalues with
 * 'N', and then allocate that many vectors. */
static demand demand_of(const call *c)
{
    const int64_t n = call_integer(c, ARG_N), wanted = call_wanted(c);
    const bool most = 2 * wanted >= n;
    if (call_letter(c, ARG_RANGE) == 'V')
        return LITTLE;
    if (call_letter(c, ARG_JOBZ) != 'V')
        return most ? SOME : LITTLE;
    return most ? MUCH : 12 * wanted >= n ? SOME : LITTLE;
}

bool gain_is_likely(const call *c, gpu_kind gpu)
{
    const int32_t n = call_integer(c, ARG_N);
    if (settings_get()->min_n != MIN_N_UNSET)
        return n > 0 && n >= settings_get()->min_n;
    const int least = LEAST_ORDERS[gpu][demand_of(c)][c->routine->generalized];
    /* Complex entries cost LAPACK twice as much or more, and our own kernels a quarter more. */
    return n >= (gpu == GPU_HOPPER && scalars[c->routine->type].is_complex ? least * 3 / 4 : least);
}
