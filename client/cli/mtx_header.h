/* A Matrix Market file's banner and size line. */
#ifndef CLI_MTX_HEADER_H
#define CLI_MTX_HEADER_H

#include "client/cli/source.h"

typedef enum mtx_symmetry { MTX_GENERAL, MTX_SYMMETRIC, MTX_HERMITIAN, MTX_SKEW } mtx_symmetry;

typedef struct mtx_header {
    bool coordinate;
    size_t value_width; /* numbers in a value: 0 in a pattern, 1 if real, 2 if complex */
    mtx_symmetry symmetry;
    eigmux_type type;
    int64_t n;
    size_t entries; /* that the body should hold */
    span body;
} mtx_header;

bool mtx_header_parse(const source *file, mtx_header *header);

#endif
