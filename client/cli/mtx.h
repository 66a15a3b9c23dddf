/* Matrix Market files. */
#ifndef CLI_MTX_H
#define CLI_MTX_H

#include "client/cli/source.h"

/* Gives a matrix as matrix_read does. The matrix needs freeing whatever the result. */
bool mtx_parse(const source *file, matrix *m);

#endif
