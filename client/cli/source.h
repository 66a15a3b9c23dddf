/* A matrix file's contents, and what its reader has to say about them. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "client/cli/matrix.h"

/* Bytes that need not end in a NUL. */
typedef struct span {
    const char *at, *end;
} span;

typedef struct source {
    const char *name;
    span bytes;
    char *message; /* of MATRIX_MESSAGE_BYTES */
} source;

/* The start of a span in printable ASCII. */
typedef struct excerpt {
    char text[176];
} excerpt;

static inline size_t span_size(span s)
{
    return (size_t)(s.end - s.at);
}

bool span_starts_with(span s, const char *prefix);
excerpt span_excerpt(span s);

/* Replaces the message, and returns false. `place`, unless NULL, points into the line to name. */
__attribute__((format(printf, 3, 4))) bool source_refuse(const source *file, const char *place,
                                                         const char *format, ...);
/* Adds to the message of a read that succeeds. */
__attribute__((format(printf, 2, 3))) void source_note(const source *file, const char *format, ...);

/* Refuses a declared shape that is not square or cannot fit in memory. */
bool source_check_shape(const source *file, const char *place, double rows, double columns,
                        eigmux_type type);
bool source_out_of_memory(const source *file);

#endif
