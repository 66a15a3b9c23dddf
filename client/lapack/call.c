#include "client/lapack/call.h"

#include "proto/real.h"

#include <string.h>
#include <sys/param.h>

bool routine_takes(const routine *r, argument which)
{
    const bool sizes_all = r->algorithm == DIVIDE_AND_CONQUER || r->algorithm == MRRR;
    switch (which) {
    case ARG_ITYPE:
    case ARG_B:
    case ARG_LDB:
        return r->generalized;
    case ARG_RANGE:
    case ARG_VL:
    case ARG_VU:
    case ARG_IL:
    case ARG_IU:
    case ARG_ABSTOL:
    case ARG_M:
    case ARG_Z:
    case ARG_LDZ:
        return r->algorithm == BISECTION || r->algorithm == MRRR;
    case ARG_ISUPPZ:
        return r->algorithm == MRRR;
    case ARG_RWORK:
        return scalars[r->type].is_complex;
    case ARG_LRWORK:
        return scalars[r->type].is_complex && sizes_all;
    case ARG_IWORK:
        return r->algorithm != QR;
    case ARG_LIWORK:
        return sizes_all;
    case ARG_IFAIL:
        return r->algorithm == BISECTION;
    default:
        return true;
    }
}

char call_letter(const call *c, argument which)
{
    const char *letter = c->arguments[which] ? c->arguments[which] : "A";
    return (char)(*letter >= 'a' && *letter <= 'z' ? *letter - 'a' + 'A' : *letter);
}

double call_bound(const call *c, argument which)
{
    return real_at(&scalars[c->routine->type], c->arguments[which], 0);
}

static bool is_among(const call *c, argument which, const char *letters)
{
    const char letter = call_letter(c, which);
    return letter != '\0' && strchr(letters, letter);
}

/* An argument that the routine does not take passes. */
static bool is_at_least(const call *c, argument which, int64_t least)
{
    return !c->arguments[which] || call_integer(c, which) >= least;
}

static bool is_minus_one(const call *c, argument which)
{
    return c->arguments[which] && call_integer(c, which) == -1;
}

bool call_is_query(const call *c)
{
    return is_minus_one(c, ARG_LWORK) || is_minus_one(c, ARG_LRWORK) || is_minus_one(c, ARG_LIWORK);
}

typedef struct workspace {
    int64_t lwork, lrwork, liwork;
} workspace;

static workspace least_to_divide(int64_t n, bool is_complex, bool vectors)
{
    if (n <= 1)
        return (workspace){1, 1, 1};
    if (!vectors)
        return (workspace){is_complex ? n + 1 : 2 * n + 1, n, 1};
    /* The bound keeps the sums from overflowing, and is still more than any int. */
    const int64_t square = MIN(n * n, INT32_MAX);
    return (workspace){is_complex ? 2 * n + square : 1 + 6 * n + 2 * square, 1 + 5 * n + 2 * square,
                       3 + 5 * n};
}

static workspace least_workspace(const call *c, int64_t n)
{
    const bool is_complex = scalars[c->routine->type].is_complex;
    switch (c->routine->algorithm) {
    case QR:
        return (workspace){.lwork = (is_complex ? 2 : 3) * n - 1};
    case BISECTION:
        return (workspace){.lwork = n <= 1 && !c->routine->generalized ? 1
                                    : is_complex                       ? 2 * n
                                                                       : 8 * n};
    case MRRR:
        return (workspace){(is_complex ? 2 : 26) * n, 24 * n, 10 * n};
    default:
        return least_to_divide(n, is_complex, call_letter(c, ARG_JOBZ) == 'V');
    }
}

static bool has_valid_range(const call *c, int32_t n)
{
    if (call_letter(c, ARG_RANGE) == 'V')
        return n == 0 || __builtin_isless(call_bound(c, ARG_VL), call_bound(c, ARG_VU));
    if (call_letter(c, ARG_RANGE) != 'I')
        return call_letter(c, ARG_RANGE) == 'A';
    const int32_t il = call_integer(c, ARG_IL), iu = call_integer(c, ARG_IU);
    return 1 <= il && il <= MAX(n, 1) && MIN(n, il) <= iu && iu <= n;
}

bool call_is_valid(const call *c)
{
    const int32_t n = call_integer(c, ARG_N), ld = MAX(n, 1);
    const int32_t itype = c->routine->generalized ? call_integer(c, ARG_ITYPE) : 1;
    const workspace least = least_workspace(c, n);
    return itype >= 1 && itype <= 3 && is_among(c, ARG_JOBZ, "NV") && is_among(c, ARG_UPLO, "LU") &&
           n >= 0 && is_at_least(c, ARG_LDA, ld) && is_at_least(c, ARG_LDB, ld) &&
           has_valid_range(c, n) &&
           is_at_least(c, ARG_LDZ, call_letter(c, ARG_JOBZ) == 'V' ? ld : 1) &&
           is_at_least(c, ARG_LWORK, MAX(least.lwork, 1)) &&
           is_at_least(c, ARG_LRWORK, MAX(least.lrwork, 1)) &&
           is_at_least(c, ARG_LIWORK, MAX(least.liwork, 1));
}

int32_t call_wanted(const call *c)
{
    return call_letter(c, ARG_RANGE) == 'I' ? call_integer(c, ARG_IU) - call_integer(c, ARG_IL) + 1
                                            : call_integer(c, ARG_N);
}
