/* The things of which one user may hold only so much. docs/daemon.md has the defaults. */
#ifndef DAEMON_LIMIT_H
#define DAEMON_LIMIT_H

#include "proto/fault.h"

#include <stdbool.h>

typedef enum limit {
    LIMIT_CONNECTIONS,
    LIMIT_JOBS,
    LIMIT_DESCRIPTORS,
    LIMIT_HANDLES,
    LIMIT_MESSAGES,
    LIMIT_MAPPED,
    LIMIT_PINNED,
    LIMIT_DEVICE, /* on each device */
    LIMITS
} limit;

/* How much a user holds, and may hold. */
typedef struct quota {
    limit of;
    size_t used, most;
} quota;

/* Reads NAME=NUMBER, with an optional K, M, G or T, into chosen[NAME]. */
bool limit_parse(const char *text, size_t chosen[LIMITS]);
/* `whole` is what all users together can have of a kind of memory. The daemon's owner may take
 * all of it. */
size_t limit_default(limit of, size_t whole, bool is_owner);

static inline bool quota_has_room(const quota *q, size_t more)
{
    return q->used <= q->most && more <= q->most - q->used;
}

/* Refuses by name what there is no room for. The caller adds to `used`. */
int quota_check(const quota *q, size_t more, fault *f);

#endif
