/* NumPy's .npy files, in format versions 1 to 3. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "client/cli/source.h"

#include <endian.h>

#define NPY_MAGIC "\x93NUMPY"
#define NPY_NATIVE_ORDER (BYTE_ORDER == LITTLE_ENDIAN ? '<' : '>')

/* Gives a matrix as matrix_read does. The matrix needs freeing whatever the result. */
bool npy_parse(const source *file, matrix *m);

#endif
