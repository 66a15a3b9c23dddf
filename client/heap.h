/* The process's shared memory: blocks carved from sealed memfd regions. It serves both
 * eigmux_alloc and the staging of ordinary arrays. A region is slow to fill and to pin the first
 * time, so empty ones are kept, up to a sixteenth of what the daemon allows all its clients. */
#ifndef CLIENT_HEAP_H
#define CLIENT_HEAP_H

#include "proto/fault.h"

#include <stdbool.h>

typedef struct heap_place {
    uint64_t serial; /* of the region */
    int fd;
    size_t offset;
} heap_place;

int heap_alloc(size_t bytes, char **memory, fault *f);
/* Ignores a pointer that is not a block's. */
void heap_free(void *memory);
/* Frees a block that a late job may still write to: its region is not allocated from again. */
void heap_abandon(void *memory);
/* Does as much for the region that `memory` points into, and frees nothing. */
void heap_condemn(const void *memory);
/* Takes note of the daemon's limit on regions. Until then it is the machine's memory. */
void heap_heed_limit(size_t bytes);
/* Gives the empty regions back to the system. */
void heap_trim(void);

/* Returns whether `memory` points into a region. */
bool heap_locate(const void *memory, heap_place *found);

#endif
