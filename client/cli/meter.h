/* One line on stderr that shows how far a long job has come, if someone is there to see it. */
#ifndef CLI_METER_H
#define CLI_METER_H

#include "client/cli/cleanup.h"
#include "client/eigmux.h"

#include <stdbool.h>

typedef struct meter {
    double began;
    bool is_drawn;
    cleanup on_signal;
} meter;

/* Follows the problem's next solve. The meter must stay where it is until meter_stop. */
void meter_start(meter *m, eigmux_problem *problem);
/* Erases the line. */
void meter_stop(meter *m);

#endif
