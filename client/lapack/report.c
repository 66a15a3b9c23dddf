#include "client/lapack/report.h"

#include "client/lapack/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 1024 };

/* A verdict without a sentence is no news to the user. */
static const struct {
    const char *label, *sentence;
} WORDS[VERDICTS] = {
    [EMPTY] = {"empty", NULL},
    [TOO_SMALL] = {"too small", NULL},
    [BAD_ARGUMENT] = {"bad argument", NULL},
    [INDEFINITE] = {"indefinite B", NULL},
    [NOT_FINITE] = {"not finite", "the input holds NaN or Inf, or the result overflows"},
    [TRIDIAGONAL] = {"tridiagonal", "LAPACK can be more accurate on a tridiagonal matrix"},
    [GRADED] = {"graded", "LAPACK can be more accurate on a strongly graded matrix"},
    [WIDE_INTEGERS] = {"64-bit integers", "that LAPACK's integers are not known to have 32 bits"},
    [CPU_DAEMON] = {"daemon on the CPU", "the daemon serves from the CPU, and would be no faster"},
    [NO_DAEMON] = {"no daemon", "the daemon cannot be reached"},
    [FAILED] = {"failed", "the daemon failed"},
};

static atomic_long counts[VERDICTS];
static atomic_bool said[VERDICTS];
static bool is_forked;

/* One write keeps the lines of MPI ranks whole. Names and paths may hold any byte, of which only
 * printable ASCII is sure to leave a terminal alone. */
void report_line(const char *format, ...)
{
    char text[LINE_BYTES], line[LINE_BYTES + 128];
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

void report_count(verdict v)
{
    if (settings_get()->verbose)
        counts[v]++;
}

void report_unsent(const call *c, verdict v, const char *detail)
{
    const bool stops = settings_get()->strict && (v == NO_DAEMON || v == FAILED);
    if (!stops && (!WORDS[v].sentence || atomic_exchange(&said[v], true)))
        return;
    report_line("%s of order %d %s: %s", c->routine->symbol, call_integer(c, ARG_N),
                stops ? "stops the program, as EIGMUX_STRICT asks"
                      : "goes to the program's own LAPACK",
                detail ? detail : WORDS[v].sentence);
    if (stops)
        exit(EXIT_FAILURE);
}

static void start_afresh(void)
{
    is_forked = true;
    for (verdict v = 0; v < VERDICTS; v++)
        counts[v] = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}

__attribute__((destructor)) static void summarize(void)
{
    char reasons[LINE_BYTES] = "";
    size_t used = 0;
    long left = 0;
    for (verdict v = SOLVED + 1; v < VERDICTS; v++) {
        const long count = counts[v];
        if (count > 0)
            used += snprintf(reasons + used, sizeof reasons - used, "%s%s: %ld", left ? ", " : " (",
                             WORDS[v].label, count);
        left += count;
    }
    if ((!is_forked || counts[SOLVED] + left > 0) && settings_get()->verbose)
        report_line("%ld calls solved by the daemon, %ld by the program's own LAPACK%s%s",
                    (long)counts[SOLVED], left, reasons, left ? ")" : "");
}
