/* `eigmux doctor`, and its checks, which print findings. */
#ifndef CLI_DOCTOR_H
#define CLI_DOCTOR_H

#include "client/cli/finding.h"
#include "client/cli/options.h"

/* Whether no check failed. */
bool doctor_examine(const options *o);

/* The driver and the libraries. `severity` is that of a flaw that only a new daemon would meet.
 * Returns whether the driver offers a GPU. */
bool doctor_check_software(verdict severity);
/* Whether this user may use a socket that exists. */
void doctor_check_group(const char *socket);
/* A problem with a known answer, on each device. */
void doctor_check_solve(eigmux *mux, const eigmux_status_info *status, double timeout);

#endif
