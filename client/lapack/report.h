/* Where each call went, and what the user is told of it. */
#ifndef CLIENT_LAPACK_REPORT_H
#define CLIENT_LAPACK_REPORT_H

#include "client/lapack/call.h"

/* Each but the first is a reason to leave a call to the program's LAPACK. */
typedef enum verdict {
    SOLVED,
    EMPTY,
    TOO_SMALL,
    BAD_ARGUMENT,
    INDEFINITE,
    NOT_FINITE,
    TRIDIAGONAL,
    GRADED,
    WIDE_INTEGERS,
    CPU_DAEMON,
    NO_DAEMON,
    FAILED,
    VERDICTS
} verdict;

void report_count(verdict v);
/* Says why a call worth sending was not solved, the first time for each reason. Under
 * EIGMUX_STRICT, a failure ends the program instead. `detail` is NULL or libeigmux's sentence. */
void report_unsent(const call *c, verdict v, const char *detail);

#endif
