/* The exported names. Every argument is an address, so each entry reads as many as its routine
 * takes. The string lengths that Fortran appends are never read, since C callers may omit them. */
#include "client/lapack/dispatch.h"

#include <stdarg.h>

static void enter(const routine *r, native_list *sites, const void *site, void *first, va_list rest)
{
    call c = {.routine = r};
    const argument leading = r->generalized ? ARG_ITYPE : ARG_JOBZ;
    c.arguments[leading] = first;
    for (argument which = leading + 1; which < ARGUMENTS; which++)
        if (routine_takes(r, which))
            c.arguments[which] = va_arg(rest, void *);
    dispatch(&c, native_find(r, sites, site));
}

#define ENTRY(prefix, name, ...)                                                                   \
    void prefix##name##_(void *first, ...);                                                        \
    void prefix##name##_(void *first, ...)                                                         \
    {                                                                                              \
        static const routine described = {#prefix #name "_", #prefix "ilaver_", __VA_ARGS__};      \
        static native_list sites;                                                                  \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        enter(&described, &sites, __builtin_return_address(0), first, rest);                       \
        va_end(rest);                                                                              \
    }

#define OF_TYPE(prefix, stem, type)                                                                \
    ENTRY(prefix, stem##ev, type, false, QR)                                                       \
    ENTRY(prefix, stem##evd, type, false, DIVIDE_AND_CONQUER)                                      \
    ENTRY(prefix, stem##evx, type, false, BISECTION)                                               \
    ENTRY(prefix, stem##evr, type, false, MRRR)                                                    \
    ENTRY(prefix, stem##gv, type, true, QR)                                                        \
    ENTRY(prefix, stem##gvd, type, true, DIVIDE_AND_CONQUER)                                       \
    ENTRY(prefix, stem##gvx, type, true, BISECTION)

#define WITH_PREFIX(prefix)                                                                        \
    OF_TYPE(prefix, ssy, EIGMUX_FLOAT32)                                                           \
    OF_TYPE(prefix, dsy, EIGMUX_FLOAT64)                                                           \
    OF_TYPE(prefix, che, EIGMUX_COMPLEX64)                                                         \
    OF_TYPE(prefix, zhe, EIGMUX_COMPLEX128)

WITH_PREFIX()
/* The OpenBLAS in PyPI's SciPy. */
WITH_PREFIX(scipy_)
