#ifndef CLIENT_CONNECT_H
#define CLIENT_CONNECT_H

#include "client/channel.h"

/* Locks *mux, which becomes the calling thread's own connection if it is NULL. */
int connect_enter(eigmux **mux, fault *f);

#endif
