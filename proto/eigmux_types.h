/* The statuses, scalar types and reports that libeigmux and eigmuxd share. Include eigmux.h. */
#ifndef EIGMUX_TYPES_H
#define EIGMUX_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define EIGMUX_VERSION "0.1.0"

/* Failures of the service. Any other result is LAPACK's INFO. */
enum {
    EIGMUX_ENODAEMON = -1000,    /* no daemon answers on the socket */
    EIGMUX_EINVAL = -1001,       /* a bad argument that LAPACK has no number for */
    EIGMUX_ENONFINITE = -1002,   /* NaN or Inf in the input, or a result that overflows */
    EIGMUX_ENOMEM = -1003,       /* not enough host or device memory */
    EIGMUX_ELIMIT = -1004,       /* past a stated limit */
    EIGMUX_ELOST = -1005,        /* a restart or a fork took the buffer, the job or its inputs */
    EIGMUX_EDEVICE = -1006,      /* the GPU or one of its libraries failed */
    EIGMUX_EPROTOCOL = -1007,    /* a malformed message, or another wire version */
    EIGMUX_EUNSUPPORTED = -1008, /* a feature that this daemon does not have */
    EIGMUX_ECANCELED = -1009,    /* the connection was closed before the job ran */
    EIGMUX_EDEADLINE = -1010,    /* the deadline passed */
    EIGMUX_EACCESS = -1011       /* the socket is not ours to use */
};

typedef enum eigmux_type {
    EIGMUX_FLOAT64 = 0,
    EIGMUX_FLOAT32 = 1,
    EIGMUX_COMPLEX128 = 2, /* solves only */
    EIGMUX_COMPLEX64 = 3,  /* solves only */
    EIGMUX_INT32 = 4       /* adds only */
} eigmux_type;

enum { EIGMUX_NAME_BYTES = 32, EIGMUX_MAX_ROUTES = 16 };

/* A daemon that serves from the CPU lists one device, whose compute capability is 0.0, whose
 * multiprocessors are its cores and whose other GPU figures are 0. */
typedef struct eigmux_device_info {
    size_t size; /* the caller sets it to sizeof(eigmux_device_info) */
    char name[256];
    int64_t compute_major, compute_minor;
    int64_t multiprocessors;
    int64_t threads_per_multiprocessor, threads_per_block;
    int64_t total_bytes, free_bytes;
    int64_t max_grid[3], max_block[3];
    int64_t busy_ns; /* time with a job running, since the serving process started */
    int64_t jobs_done, jobs_running, jobs_queued;
} eigmux_device_info;

typedef struct eigmux_route_count {
    char name[EIGMUX_NAME_BYTES];
    int64_t jobs;
} eigmux_route_count;

/* Counts start at zero with each serving process. A job is a solve or an add. */
typedef struct eigmux_status_info {
    size_t size;                     /* the caller sets it to sizeof(eigmux_status_info) */
    char version[EIGMUX_NAME_BYTES]; /* the daemon's EIGMUX_VERSION */
    char backend[EIGMUX_NAME_BYTES]; /* "cuda" or "cpu" */
    int64_t pid;                     /* of the serving process */
    int64_t epoch;                   /* drawn afresh by each serving process */
    int64_t uptime_seconds;
    int64_t devices, connections;
    int64_t jobs_done;   /* ran to the end, whatever their result */
    int64_t jobs_failed; /* those of jobs_done whose result was not 0 */
    int64_t jobs_running, jobs_queued;
    int64_t region_bytes, buffer_bytes; /* clients' shared memory and device buffers */
    int64_t workspace_bytes;            /* what the daemon keeps for running jobs */
    int64_t latency_ns;                 /* from arrival to reply, summed over jobs_done */
    int64_t restarts;                   /* serving processes that this daemon has replaced */
    int64_t route_count;
    eigmux_route_count routes[EIGMUX_MAX_ROUTES]; /* jobs_done, by route */
} eigmux_status_info;

/* A process that is connected. The counts are as in eigmux_status_info, and are its own. */
typedef struct eigmux_client_info {
    size_t size; /* the caller sets it to sizeof(eigmux_client_info) */
    int64_t id;  /* not used twice by one serving process */
    int64_t pid, uid, connections;
    int64_t jobs_done, jobs_failed, jobs_running, jobs_queued;
    int64_t latency_ns;
    int64_t region_bytes, buffer_bytes;
} eigmux_client_info;

#endif
