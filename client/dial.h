/* Finds the daemon's socket and connects to it. */
#ifndef CLIENT_DIAL_H
#define CLIENT_DIAL_H

#include "proto/address.h"

/* A daemon accepts nobody until it is warm. One that takes longer than this is given up on. */
enum { DIAL_PATIENCE_SECONDS = 120 };

/* A NULL path is the default. `reached` names the same socket from any working directory, if
 * such a name fits. The descriptor is for descriptor_close. */
int dial(const char *path, int *fd, struct sockaddr_un *reached, fault *f);

#endif
