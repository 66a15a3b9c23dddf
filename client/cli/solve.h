/* `eigmux solve`. */
#ifndef CLI_SOLVE_H
#define CLI_SOLVE_H

#include "client/cli/options.h"

/* Says why if it fails. */
bool solve_files(const options *o);

#endif
