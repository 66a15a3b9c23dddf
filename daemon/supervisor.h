/* Owns the listening socket, and keeps one serving process running. It never touches CUDA, so
 * clients that connect during a restart only wait. */
#ifndef DAEMON_SUPERVISOR_H
#define DAEMON_SUPERVISOR_H

#include "daemon/options.h"

/* Returns the exit status. */
int supervisor_run(const options *o, int argc, char **argv);

#endif
