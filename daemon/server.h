/* The serving process: its loop, its listener, its clock and its end. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "daemon/options.h"

/* What it inherits. It writes a byte to the lifeline once it is warm, and stops if the
 * supervisor's end closes. */
enum { SERVER_LISTENER_FD = 3, SERVER_LIFELINE_FD = 4 };

/* Returns the exit status. */
int server_run(const options *o);

#endif
