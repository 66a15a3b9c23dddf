/* Writing a general matrix as .npy or Matrix Market. */
#ifndef CLI_MATRIX_WRITE_H
#define CLI_MATRIX_WRITE_H

#include "client/cli/matrix.h"

#include <stdio.h>

/* Sets errno if it fails. */
typedef bool matrix_writer(FILE *stream, const matrix *m);

/* Goes by the name's ending. NULL if that is neither .npy nor .mtx. */
matrix_writer *matrix_writer_for(const char *path);
/* One real number a line, with the digits that give the same bits back. */
void write_values(FILE *stream, eigmux_type type, const void *values, int64_t count);

#endif
