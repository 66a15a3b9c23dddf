/* `eigmux run`. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "client/cli/options.h"

/* Ends as the program does. */
_Noreturn void run_program(const options *o);

#endif
