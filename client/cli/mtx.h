/* Matrix Market files. */
#ifndef CLI_MTX_H
#define CLI_MTX_H

#include "client/cli/source.h"

/* Fills in the triangle that the banner implies. The matrix needs freeing whatever the result. */
bool mtx_parse(const source *file, matrix *m);

#endif
