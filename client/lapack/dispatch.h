/* Decides who solves a call, and has it solved. */
#ifndef CLIENT_LAPACK_DISPATCH_H
#define CLIENT_LAPACK_DISPATCH_H

#include "client/lapack/native.h"

void dispatch(const call *c, native own);

#endif
