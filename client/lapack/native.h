/* The program's own LAPACK: the routine that a call would have reached without us. */
#ifndef CLIENT_LAPACK_NATIVE_H
#define CLIENT_LAPACK_NATIVE_H

#include "client/lapack/call.h"

typedef struct native {
    const void *site; /* the caller's return address */
    void *function;
    bool has_32_bit_integers; /* proven */
    bool serves_daemon;       /* the caller is eigmuxd's back end */
    const struct native *next;
} native;

/* One routine's call sites. It only grows, so it needs no lock. */
typedef const native *_Atomic native_list;

/* Ends the program, as the dynamic linker would have, if it has no such routine. */
native native_find(const routine *r, native_list *sites, const void *site);
void native_call(const native *own, const call *c);

#endif
