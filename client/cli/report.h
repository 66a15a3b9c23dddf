/* `eigmux devices` and `eigmux status`. Each says why if it fails. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "client/eigmux.h"

#include <stdbool.h>

bool report_devices(eigmux *mux, bool json);
bool report_status(eigmux *mux, bool json);

#endif
