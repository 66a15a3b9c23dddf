/* `eigmux devices` and `eigmux status`. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "client/cli/snapshot.h"

void report_devices(const snapshot *s, bool json);
void report_status(const eigmux_status_info *status, bool json);

#endif
