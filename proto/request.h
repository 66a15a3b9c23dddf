/* A request's parameters, their defaults and their checks. The library and the daemon run the
 * same checks, so both give the same status and sentence. */
#ifndef PROTO_REQUEST_H
#define PROTO_REQUEST_H

#include "proto/fault.h"
#include "proto/layout.h"
#include "proto/scalar.h"

typedef enum method {
    METHOD_HELLO,
    METHOD_STATUS,
    METHOD_DEVICES,
    METHOD_CLIENTS,
    METHOD_ATTACH,
    METHOD_DETACH,
    METHOD_ALLOC,
    METHOD_FREE,
    METHOD_COPY,
    METHOD_ADD,
    METHOD_SOLVE,
    METHOD_CANCEL,   /* a notification to the daemon */
    METHOD_PROGRESS, /* a notification from it */
    METHOD_CLOSING,  /* likewise */
    METHODS
} method;

/* A job's arrays. The inputs come first. */
enum {
    SLOT_A,
    SLOT_B,
    SLOT_W,
    SLOT_VECTORS,
    SLOT_FACTOR,
    SLOTS,
    SLOT_FIRST_OUTPUT = SLOT_W,
    SLOT_C = SLOT_W,
    SLOT_FROM = SLOT_A,
    SLOT_TO = SLOT_W,
};

#define UNSET INT64_MIN

/* Borrowed from a message or a caller. Absent where `data` is NULL. */
typedef struct span {
    const void *data;
    size_t size;
} span;

typedef enum place { PLACE_ABSENT, PLACE_INLINE, PLACE_REGION, PLACE_BUFFER } place;

typedef struct operand {
    enum place place;
    span payload; /* of an inline input, which is packed */
    int64_t handle, offset, ld, stride;
} operand;

typedef struct request {
    enum method method;
    eigmux_type type;
    int64_t n;     /* a solve's order, an add's length, or the bytes of a copy or an alloc */
    int64_t count; /* UNSET: not a batch */
    int64_t itype;
    char jobz, uplo, range;
    int64_t il, iu;
    double vl, vu;
    int64_t device; /* UNSET: any */
    double deadline;
    int64_t tag; /* the same each time that a job is sent */
    operand arrays[SLOTS];

    int64_t version;
    span session;
    int64_t handle; /* to detach or free */
    int64_t id;     /* of the request that a notification is about, or the last client listed */
    char stage[EIGMUX_NAME_BYTES];
    int64_t percent;
} request;

/* Sets every parameter to its default. */
void request_init(request *r, method m);

static inline bool method_is_job(method m)
{
    return m == METHOD_SOLVE || m == METHOD_ADD || m == METHOD_COPY;
}

static inline int64_t request_members(const request *r)
{
    return r->count == UNSET ? 1 : r->count;
}

/* How many eigenvalues and vectors each problem has room for. */
static inline int64_t request_wanted(const request *r)
{
    return r->range == 'I' ? r->iu - r->il + 1 : r->n;
}

/* Whether LAPACK's INFO says that B is not positive definite. */
static inline bool request_is_indefinite(const request *r, int info)
{
    return info > r->n && info <= 2 * r->n && r->arrays[SLOT_B].place != PLACE_ABSENT;
}

/* Checks a job's arguments in LAPACK's order, makes its letters capitals, and fills in each `ld`
 * and `stride`. After it no shape's size or extent overflows. */
int request_check(request *r, fault *f);

/* For a checked job. */
shape request_shape(const request *r, int slot);
size_t request_extent(const request *r, int slot);
const char *request_slot_name(const request *r, int slot);
/* Refuses a solve whose outputs overlap each other or another member's input, and an add or a
 * copy whose output overlaps an input without being that input. Only arrays that have `data` are
 * compared. */
int request_check_overlap(const request *r, const view arrays[SLOTS], fault *f);
/* Holds an array to the `size` bytes of its region or buffer. */
int request_check_bounds(const request *r, int slot, size_t size, fault *f);
int request_check_device(int64_t device, int64_t device_count, fault *f);
int request_check_order(const request *r, int64_t max_order, fault *f);

/* Puts one problem's non-zero result into words, and returns it. */
int request_explain(const request *r, int64_t member, int info, fault *f);

#endif
