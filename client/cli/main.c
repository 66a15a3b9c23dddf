/* The eigmux command. See docs/command.md. */
#include "client/cli/doctor.h"
#include "client/cli/metrics.h"
#include "client/cli/options.h"
#include "client/cli/report.h"
#include "client/cli/run.h"
#include "client/cli/solve.h"
#include "client/cli/terminal.h"
#include "client/cli/top.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

/* A daemon that is down is a metric too: failing would leave the collector the last good ones. */
static bool report(const options *o)
{
    snapshot s;
    fault f;
    int code = snapshot_take(o->socket, false, &s, &f);
    bool can_report = code == 0 || (o->prometheus && code == EIGMUX_ENODAEMON);
    if (code != 0)
        say("%s", f.message);
    if (can_report && o->prometheus)
        metrics_print(code == 0 ? &s : NULL);
    else if (can_report && o->command == COMMAND_STATUS)
        report_status(&s.status, o->json);
    else if (can_report)
        report_devices(&s, o->json);
    snapshot_free(&s);
    return can_report;
}

static bool obey(const options *o)
{
    switch (o->command) {
    case COMMAND_DEVICES:
    case COMMAND_STATUS:
        return report(o);
    case COMMAND_TOP:
        return top_show(o);
    case COMMAND_SOLVE:
        return solve_files(o);
    case COMMAND_DOCTOR:
        return doctor_examine(o);
    case COMMAND_RUN:
        run_program(o);
    case COMMAND_HELP:
        fputs(options_help, stdout);
        break;
    case COMMAND_VERSION:
        puts("eigmux " EIGMUX_VERSION);
        break;
    }
    return true;
}

int main(int argc, char **argv)
{
    terminal_prepare();
    options o;
    if (!options_parse(argc, argv, &o)) {
        say("see eigmux --help");
        return EXIT_USAGE;
    }
    return obey(&o) && terminal_flush() ? EXIT_SUCCESS : EXIT_FAILURE;
}
