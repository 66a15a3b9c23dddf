/* Dense matrices, and reading square ones from Matrix Market and .npy files. */
#ifndef CLI_MATRIX_H
#define CLI_MATRIX_H

#include "eigmux_types.h"

#include <stdbool.h>

/* Column-major, with no padding. It owns `data`. */
typedef struct matrix {
    eigmux_type type;
    int64_t n, columns; /* n rows */
    void *data;
} matrix;

enum { MATRIX_MESSAGE_BYTES = 8192 };

/* Gives a finite and exactly Hermitian matrix, with both triangles filled. On failure the matrix
 * is empty, and `message` names the file, the place and the cause. On success `message` is empty,
 * or says what had to be assumed. A file's text is escaped in it; the file's name is not. */
bool matrix_read(const char *path, matrix *m, char message[MATRIX_MESSAGE_BYTES]);
/* The same for a file's contents. */
bool matrix_parse(const char *name, const void *bytes, size_t size, matrix *m,
                  char message[MATRIX_MESSAGE_BYTES]);

/* All zero. Fails for lack of memory. */
bool matrix_alloc(matrix *m, eigmux_type type, int64_t n, int64_t columns);
/* Fails for lack of memory, and then leaves the matrix as it was. */
bool matrix_convert(matrix *m, eigmux_type type);
size_t matrix_bytes(const matrix *m);
void matrix_free(matrix *m);

#endif
