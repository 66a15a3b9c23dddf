#include "client/last.h"
#include "client/stream.h"

int eigmux_add(eigmux *mux, eigmux_type type, size_t n, const eigmux_array *a,
               const eigmux_array *b, const eigmux_array *c)
{
    static const eigmux_array absent;
    const eigmux_array arrays[] = {
        [SLOT_A] = a ? *a : absent, [SLOT_B] = b ? *b : absent, [SLOT_C] = c ? *c : absent};
    fault f;
    return last_keep(stream_run(mux, METHOD_ADD, type, n, arrays, &f), &f);
}

static int add_on_host(eigmux *mux, eigmux_type type, size_t n, const void *a, const void *b,
                       void *c)
{
    return eigmux_add(mux, type, n, &(eigmux_array){.host = (void *)a},
                      &(eigmux_array){.host = (void *)b}, &(eigmux_array){.host = c});
}

int eigmux_iadd(eigmux *mux, size_t n, const int32_t *a, const int32_t *b, int32_t *c)
{
    return add_on_host(mux, EIGMUX_INT32, n, a, b, c);
}

int eigmux_sadd(eigmux *mux, size_t n, const float *a, const float *b, float *c)
{
    return add_on_host(mux, EIGMUX_FLOAT32, n, a, b, c);
}

int eigmux_dadd(eigmux *mux, size_t n, const double *a, const double *b, double *c)
{
    return add_on_host(mux, EIGMUX_FLOAT64, n, a, b, c);
}
