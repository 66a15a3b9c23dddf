#include "fortran/failure.h"

#include "client/eigmux.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

static _Thread_local struct {
    bool raised; /* in the call that is under way */
    bool ours;   /* and so more recent than what libeigmux remembers */
    int status;
    char sentence[512];
} last;

int failure_raise(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last.sentence, sizeof last.sentence, format, arguments);
    va_end(arguments);
    last.status = status;
    last.raised = true;
    return status;
}

int failure_settle(int status)
{
    if (status != 0)
        last.ours = last.raised;
    last.raised = false;
    return status;
}

const char *failure_sentence(void)
{
    return last.ours ? last.sentence : eigmux_last_error();
}

int failure_status(void)
{
    return last.ours ? last.status : eigmux_last_status();
}

void failure_spread(int status, int *info, int64_t count)
{
    for (int64_t member = 0; member < count; member++)
        if (info[member] != 0)
            return;
    for (int64_t member = 0; member < count; member++)
        info[member] = status;
}
