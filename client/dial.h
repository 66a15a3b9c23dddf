/* Finds the daemon's socket and connects to it. */
#ifndef CLIENT_DIAL_H
#define CLIENT_DIAL_H

#include "proto/address.h"

/* A NULL path is the default. `reached` names the same socket from any working directory, if
 * such a name fits. The descriptor is for descriptor_close. The deadline must be finite. */
int dial(const char *path, double deadline, int *fd, struct sockaddr_un *reached, fault *f);

#endif
