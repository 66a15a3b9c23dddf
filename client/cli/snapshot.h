/* All that the daemon reports about itself, at one time. */
#ifndef CLI_SNAPSHOT_H
#define CLI_SNAPSHOT_H

#include "client/eigmux.h"
#include "proto/fault.h"

#include <stdbool.h>

typedef struct snapshot {
    double time; /* by vigil_now */
    eigmux_status_info status;
    eigmux_device_info *devices; /* status.devices of them */
    eigmux_client_info *clients; /* those that this user may see, by ascending id */
    size_t client_count;
} snapshot;

/* It needs snapshot_free whatever the result. */
int snapshot_take(const char *socket, bool with_clients, snapshot *s, fault *f);
void snapshot_free(snapshot *s);

#endif
