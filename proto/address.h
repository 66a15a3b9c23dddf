/* Where the socket is, and whose. */
#ifndef PROTO_ADDRESS_H
#define PROTO_ADDRESS_H

#include "proto/fault.h"

#include <limits.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#define ADDRESS_SYSTEM "/run/eigmux.sock"

/* $EIGMUX_SOCKET, or NULL if that is unset or empty. */
const char *address_from_environment(void);
/* The user's own socket. Its folder must be that user's alone. */
void address_of_user(char path[PATH_MAX]);
/* Refuses a path that is empty or that the kernel would cut short. */
int address_make(struct sockaddr_un *address, const char *path, fault *f);

/* Whether the other end of a connected socket is a process of that user. */
bool address_peer_is(int connection, uid_t user);
/* Whether it is this user's or root's, as a daemon on the user's own socket must be. */
bool address_peer_is_trusted(int connection);

#endif
