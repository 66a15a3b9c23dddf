/* How well a computed solution satisfies its equation. */
#ifndef CLI_RESIDUAL_H
#define CLI_RESIDUAL_H

#include "client/cli/solution.h"

typedef struct residual {
    double value;
    int64_t measured; /* eigenpairs: all, or of many the few that a probe finds worst */
} residual;

/* The scaled residual of docs/command.md, worked out in double. It may rescale the three matrices
 * in place, so they are of no use afterwards. Fails for lack of memory. */
bool residual_consume(solution *s, residual *result);

#endif
