/* A valid call, solved by the daemon with its routine's contract. */
#ifndef CLIENT_LAPACK_SEND_H
#define CLIENT_LAPACK_SEND_H

#include "client/lapack/native.h"
#include "client/lapack/report.h"

/* Unless it returns SOLVED it has written nothing, and has reported why. */
verdict send_call(const call *c, const native *own);

#endif
