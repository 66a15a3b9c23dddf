#include "client/lapack/dispatch.h"

#include "client/lapack/presence.h"
#include "client/lapack/send.h"
#include "client/lapack/settings.h"
#include "client/lapack/structure.h"

#include <errno.h>
#include <fenv.h>

/* LAPACK's ?sygv* call its ?syev*, which are ours, with a problem that is already decided. */
static _Thread_local bool is_forwarding;

static verdict judge_structure(const call *c)
{
    if (settings_send_all())
        return SOLVED;
    return structure_is_graded(c) ? GRADED : structure_is_tridiagonal(c) ? TRIDIAGONAL : SOLVED;
}

/* But for failures, it depends on the call and the kind of GPU alone, so MPI ranks agree. */
static verdict try_daemon(const call *c, const native *own)
{
    gpu_kind gpu = GPU_OTHER;
    verdict v = presence_check(c, &gpu);
    if (v != SOLVED)
        return v;
    if (!gain_is_likely(c, gpu))
        return TOO_SMALL;
    v = judge_structure(c);
    if (v == SOLVED)
        return send_call(c, own);
    report_unsent(c, v, NULL);
    return v;
}

/* A program may trap floating-point exceptions, or print those that were raised when it stops. */
static verdict try_daemon_unnoticed(const call *c, const native *own)
{
    const int error = errno;
    fenv_t environment;
    feholdexcept(&environment);
    const verdict v = try_daemon(c, own);
    fesetenv(&environment);
    errno = error;
    return v;
}

/* The low half of a 64-bit integer tells a query, and whether the order deserves a word. */
static verdict judge(const call *c, const native *own)
{
    if (!own->has_32_bit_integers) {
        if (gain_is_likely(c, GPU_HOPPER))
            report_unsent(c, WIDE_INTEGERS, NULL);
        return WIDE_INTEGERS;
    }
    if (!call_is_valid(c))
        return BAD_ARGUMENT;
    if (call_integer(c, ARG_N) == 0)
        return EMPTY;
    return gain_is_likely(c, GPU_HOPPER) ? try_daemon_unnoticed(c, own) : TOO_SMALL;
}

void dispatch(const call *c, native own)
{
    if (is_forwarding || own.serves_daemon || call_is_query(c)) {
        const bool before = is_forwarding;
        is_forwarding |= own.serves_daemon;
        native_call(&own, c);
        is_forwarding = before;
        return;
    }
    const verdict v = judge(c, &own);
    report_count(v);
    if (v == SOLVED)
        return;
    /* After a bad argument, the program's xerbla may never return. */
    is_forwarding = v != BAD_ARGUMENT && c->routine->generalized;
    native_call(&own, c);
    is_forwarding = false;
}
