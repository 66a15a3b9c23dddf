#include "client/last.h"

#include "client/eigmux.h"

#include <stdio.h>

static _Thread_local fault last_fault;
static _Thread_local char last_route[EIGMUX_NAME_BYTES];

int last_keep(int code, const fault *f)
{
    if (code != 0)
        last_fault = *f;
    return code;
}

void last_keep_route(const char *route)
{
    snprintf(last_route, sizeof last_route, "%s", route);
}

const char *eigmux_last_error(void)
{
    return last_fault.message;
}

int eigmux_last_status(void)
{
    return last_fault.code;
}

const char *eigmux_last_route(void)
{
    return last_route;
}
