/* How well a computed solution satisfies its equation. */
#ifndef CLI_RESIDUAL_H
#define CLI_RESIDUAL_H

#include "client/cli/solution.h"

/* Of more eigenpairs than this, only this many are measured: those that a probe finds worst. */
enum { RESIDUAL_COLUMNS = 64 };

/* The scaled residual of docs/command.md, worked out in double. It widens and rescales the three
 * matrices in place, so they are of no use afterwards. Fails for lack of memory. */
bool residual_consume(solution *s, double *residual);

#endif
