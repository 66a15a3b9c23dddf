/* One device of one back end, and the memory that its lanes borrow for their jobs. Workspaces
 * are kept between jobs, so a warm job allocates nothing. Any thread may call these. */
#ifndef DAEMON_DEVICE_H
#define DAEMON_DEVICE_H

#include "daemon/backend.h"

#include <pthread.h>

enum { DEVICE_MAX_LANES = 64 };
/* A workspace fits only once other jobs have ended. */
enum { DEVICE_EBUSY = -2001 };

/* Pinning stalls every launch for as long as it takes, so memory is pinned in pieces. */
#define DEVICE_PIN_BYTES ((size_t)16 << 20)

typedef struct slab {
    char *memory;
    size_t bytes;
} slab;

typedef struct workspace {
    slab slab;
    double needed; /* when a job last took it for much of its size */
} workspace;

typedef struct device {
    const backend *backend;
    int ordinal; /* the back end's number for it */
    size_t total_bytes;
    double least_speed;  /* see backend_capacity */
    double keep_seconds; /* see options */
    /* Held to allocate or free a workspace, so its holder finds every other one idle or borrowed.
     * It is taken before `lock`, which is over all that follows. */
    pthread_mutex_t resizing;
    pthread_mutex_t lock;
    workspace idle[DEVICE_MAX_LANES];
    int idle_count, borrowed_count;
    _Atomic size_t workspace_bytes; /* read without the lock */
} device;

int device_open(device *d, const backend *of, int ordinal, fault *f);

/* May return DEVICE_EBUSY, with nothing in `f`. Times are the caller's, in seconds. */
int device_borrow(device *d, size_t bytes, double now, workspace *borrowed, fault *f);
void device_return(device *d, workspace borrowed);
/* Frees the workspaces that no job is using, or has needed since that time. */
void device_trim(device *d, double since);

/* Zeroed memory for a client, for which idle workspaces make way. */
int device_alloc(device *d, size_t bytes, slab *buffer, fault *f);
void device_free(device *d, slab buffer);

/* Pins the next piece of `memory` after the `pinned` bytes, and adds it to them. */
int device_pin_piece(device *d, slab memory, size_t *pinned, fault *f);
void device_unpin(device *d, slab memory, size_t pinned);

/* Passes on a back end's result, but ends the process if the device is broken. */
int device_checked(int code, const fault *f);

#endif
