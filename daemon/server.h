/* The serving process: its loop, its listener, its clock and its end. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "daemon/options.h"

/* Returns the exit status. */
int server_run(const options *o);

#endif
