/* A failure: its status and a sentence. A function that takes a `fault *` returns 0, or fills it
 * and returns its code. */
#ifndef PROTO_FAULT_H
#define PROTO_FAULT_H

#include "proto/eigmux_types.h"

typedef struct fault {
    int code;
    char message[512];
} fault;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const int tried_ = (call);                                                                 \
        if (tried_ != 0)                                                                           \
            return tried_;                                                                         \
    } while (0)

#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Control characters become '?', so that the text is safe in a log or on a terminal. */
void fault_sanitize(char *text);
/* Sets the message, sanitized. */
void fault_describe(fault *f, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A macro, so that static analysis sees which value comes back. */
#define FAIL(f, status, ...) (fault_describe((f), __VA_ARGS__), (f)->code = (status))

static inline double mebibytes(size_t bytes)
{
    return (double)bytes / (1 << 20);
}

/* Rounded up, for a need that must not read as nothing. */
static inline size_t mebibytes_needed(size_t bytes)
{
    return (bytes >> 20) + (bytes % (1 << 20) != 0);
}

#endif
