#include "daemon/log.h"

#include "proto/fault.h"

#include <stdarg.h>
#include <stdio.h>

void log_line(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fault_sanitize(line);
    fprintf(stderr, "eigmuxd: %s\n", line);
}
