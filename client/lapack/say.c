#include "client/lapack/say.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* One write keeps the lines of MPI ranks whole. Names and paths may hold any byte, of which only
 * printable ASCII is sure to leave a terminal alone. */
void say(const char *format, ...)
{
    char text[SAY_BYTES], line[SAY_BYTES + 128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const int length = snprintf(line, sizeof line, "eigmux: %.64s[%d]: %s\n",
                                program_invocation_short_name, getpid(), text);
    for (int i = 0; i < length - 1; i++)
        if (line[i] < ' ' || line[i] > '~')
            line[i] = '?';
    while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
        continue;
}
