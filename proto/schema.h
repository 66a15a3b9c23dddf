/* Each method's name, the keys of its parameters, and the struct and keys of its result. */
#ifndef PROTO_SCHEMA_H
#define PROTO_SCHEMA_H

#include "proto/codec.h"
#include "proto/wire.h"

/* The result of `hello`. */
typedef struct greeting {
    int64_t version, epoch;
    double silence;
    char backend[EIGMUX_NAME_BYTES];
    struct features {
        bool batch, standard, subset, progress, ready;
    } features;
    struct limits {
        int64_t order, batch_count;
        int64_t inline_bytes, message_bytes, message_values, message_depth;
        int64_t region_bytes, requests;
    } limits;
} greeting;

/* The result of `devices`. That of `status` is an eigmux_status_info. */
typedef struct device_list {
    int64_t count;
    eigmux_device_info devices[WIRE_DEVICES];
} device_list;

/* The result of `clients`. */
typedef struct client_list {
    int64_t count;
    eigmux_client_info clients[WIRE_CLIENTS];
} client_list;

/* The result of `attach` and `alloc`. */
typedef struct grant {
    int64_t handle;
} grant;

/* The result of a job. */
typedef struct outcome {
    char route[EIGMUX_NAME_BYTES];
    span arrays[SLOTS]; /* the inline outputs */
    span info;          /* a batch's results, an int32_t each */
    span found;         /* with range 'V', how many eigenvalues each problem has, likewise */
} outcome;

/* What a failed request gets. */
typedef struct refusal {
    int64_t code;
    char message[sizeof(((fault *)0)->message)];
    char route[EIGMUX_NAME_BYTES]; /* if a job ran */
} refusal;

typedef struct schema {
    const char *name;
    const field *parameters; /* of a `request` */
    const field *result;     /* NULL for a notification */
} schema;

extern const schema schemas[METHODS];
extern const field refusal_fields[];

#endif
