/* The eigmux command. See docs/command.md. */
#include "client/cli/doctor.h"
#include "client/cli/options.h"
#include "client/cli/report.h"
#include "client/cli/run.h"
#include "client/cli/solve.h"
#include "client/cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static bool ask_daemon(const options *o, bool (*report)(eigmux *mux, bool json))
{
    eigmux *mux = eigmux_connect(o->socket);
    if (!mux)
        return fail_in_library();
    bool reported = report(mux, o->json);
    eigmux_close(mux);
    return reported;
}

static bool obey(const options *o)
{
    switch (o->command) {
    case COMMAND_DEVICES:
        return ask_daemon(o, report_devices);
    case COMMAND_STATUS:
        return ask_daemon(o, report_status);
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
