#include "tests/bench/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char causes[4096];

bool fail(const char *format, ...)
{
    char cause[sizeof causes / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    size_t used = strlen(causes);
    snprintf(causes + used, sizeof causes - used, "    %s\n", cause);
    return false;
}

const char *failure_causes(void)
{
    return causes[0] ? causes : NULL;
}

void failure_clear(void)
{
    causes[0] = '\0';
}
