#include "daemon/options.h"
#include "daemon/server.h"
#include "daemon/supervisor.h"

#include <signal.h>

int main(int argc, char **argv)
{
    options o;
    options_parse(&o, argc, argv);
    signal(SIGPIPE, SIG_IGN);
    return o.serving ? server_run(&o) : supervisor_run(&o, argc, argv);
}
