#include "client/lapack/report.h"

#include "client/lapack/say.h"
#include "client/lapack/settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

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
    say("%s of order %d %s: %s", c->routine->symbol, call_integer(c, ARG_N),
        stops ? "stops the program, as EIGMUX_STRICT asks" : "goes to the program's own LAPACK",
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
    char reasons[SAY_BYTES] = "";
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
        say("%ld calls solved by the daemon, %ld by the program's own LAPACK%s%s",
            (long)counts[SOLVED], left, reasons, left ? ")" : "");
}
