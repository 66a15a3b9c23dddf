/* A call of one of LAPACK's symmetric drivers. All 28 take some of the same arguments, in the same
 * order and each by address, so one description serves for all. */
#ifndef CLIENT_LAPACK_CALL_H
#define CLIENT_LAPACK_CALL_H

#include "proto/scalar.h"

typedef enum argument {
    ARG_ITYPE,
    ARG_JOBZ,
    ARG_RANGE,
    ARG_UPLO,
    ARG_N,
    ARG_A,
    ARG_LDA,
    ARG_B,
    ARG_LDB,
    ARG_VL,
    ARG_VU,
    ARG_IL,
    ARG_IU,
    ARG_ABSTOL,
    ARG_M,
    ARG_W,
    ARG_Z,
    ARG_LDZ,
    ARG_ISUPPZ,
    ARG_WORK,
    ARG_LWORK,
    ARG_RWORK,
    ARG_LRWORK,
    ARG_IWORK,
    ARG_LIWORK,
    ARG_IFAIL,
    ARG_INFO,
    ARGUMENTS
} argument;

/* By the last letter of a routine's name: none, d, x and r. */
typedef enum algorithm { QR, DIVIDE_AND_CONQUER, BISECTION, MRRR } algorithm;

typedef struct routine {
    const char *symbol;
    const char *version_symbol; /* ilaver's, in a library that spells its names like this */
    eigmux_type type;
    bool generalized;
    algorithm algorithm;
} routine;

typedef struct call {
    const routine *routine;
    void *arguments[ARGUMENTS]; /* NULL for those that the routine does not take */
} call;

bool routine_takes(const routine *r, argument which);

/* The rest hold only for 32-bit integers. */

static inline int32_t call_integer(const call *c, argument which)
{
    return *(const int32_t *)c->arguments[which];
}

/* As a capital. A routine without a range has 'A'. */
char call_letter(const call *c, argument which);
/* vl or vu */
double call_bound(const call *c, argument which);
bool call_is_query(const call *c);
/* Whether its arguments, and the sizes of its workspaces, are as LAPACK documents them. */
bool call_is_valid(const call *c);
/* How many eigenvalues a valid call can give. */
int32_t call_wanted(const call *c);

#endif
