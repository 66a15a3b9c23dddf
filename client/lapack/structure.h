/* Input on which LAPACK's routine can find small eigenvalues to more digits than the daemon, whose
 * errors are relative to the largest. */
#ifndef CLIENT_LAPACK_STRUCTURE_H
#define CLIENT_LAPACK_STRUCTURE_H

#include "client/lapack/call.h"

/* For valid calls. On most dense matrices each reads O(n) entries. */
bool structure_is_tridiagonal(const call *c);
bool structure_is_graded(const call *c);

#endif
