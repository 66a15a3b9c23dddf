/* Whether a socket has a listener, without waiting for that to answer. */
#ifndef CLI_KNOCK_H
#define CLI_KNOCK_H

#include <stdbool.h>

/* True if a process of this user's, or root's, listens there. */
bool knock(const char *path);

#endif
