/* From a file's entries to the Hermitian matrix that they stand for. */
#ifndef CLI_HERMITIAN_H
#define CLI_HERMITIAN_H

#include "client/cli/source.h"

/* Fills an empty triangle from the other, and averages triangles that differ only by rounding.
 * Refuses any other difference, and NaN and Inf. The result is column-major. */
bool hermitian_complete(const source *file, matrix *m, bool row_major);

#endif
