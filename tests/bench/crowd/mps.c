#include "tests/bench/crowd/mps.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/bench/failure.h"
#include "tests/bench/service.h"

#define CONTROL "nvidia-cuda-mps-control"

enum { START_SECONDS = 30, STOP_SECONDS = 30 };

/* The keeper's input is a socket whose other end this process and all the clients hold. So MPS is
 * told to quit when the last of them has gone, and only then, however this process ends. */
static const char KEEPER[] = "if " CONTROL " -d </dev/null; then printf y >&0; cat >/dev/null; "
                             "echo quit | " CONTROL "; fi; rm -r \"$CUDA_MPS_PIPE_DIRECTORY\"";

static struct {
    char folder[32];
    pid_t keeper; /* 0 unless it runs */
    int lifeline;
    crowd clients;
} mps;

/* NOLINTBEGIN(cert-env33-c): the commands are fixed */
bool mps_is_installed(void)
{
    return system("command -v " CONTROL " >/dev/null") == 0;
}

bool mps_is_serving(void)
{
    char command[128], servers[64] = "";
    snprintf(command, sizeof command, "echo get_server_list | CUDA_MPS_PIPE_DIRECTORY=%s " CONTROL,
             mps.folder);
    FILE *control = popen(command, "re");
    if (!control)
        return fail("cannot ask " CONTROL ": %s", strerror(errno));
    bool has_server = fgets(servers, sizeof servers, control) && strtol(servers, NULL, 10) > 0;
    pclose(control);
    return has_server || fail("MPS has no server, so its clients are not using it: %s", servers);
}
/* NOLINTEND(cert-env33-c) */

static bool start_keeper(void)
{
    int ends[2];
    char started;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail("socketpair: %s", strerror(errno));
    mps.lifeline = ends[0];
    mps.keeper = program_start_apart((char *[]){"/bin/sh", "-c", (char *)KEEPER, NULL}, ends[1]);
    close(ends[1]);
    if (!mps.keeper)
        close(mps.lifeline);
    return (mps.keeper &&
            message_receive(mps.lifeline, &started, 1, seconds_now() + START_SECONDS)) ||
           fail(CONTROL " did not start");
}

static bool start_clients(void)
{
    fcntl(mps.lifeline, F_SETFD, 0);
    bool started = crowd_grow(&mps.clients, CROWD_LARGEST);
    fcntl(mps.lifeline, F_SETFD, FD_CLOEXEC);
    return started;
}

static bool start(void)
{
    snprintf(mps.folder, sizeof mps.folder, "/tmp/eigmux-mps-XXXXXX");
    if (!mkdtemp(mps.folder))
        return fail("cannot make a folder for MPS: %s", strerror(errno));
    bool started = setenv("CUDA_MPS_PIPE_DIRECTORY", mps.folder, 1) == 0 &&
                   setenv("CUDA_MPS_LOG_DIRECTORY", mps.folder, 1) == 0 && start_keeper() &&
                   start_clients();
    unsetenv("CUDA_MPS_PIPE_DIRECTORY");
    unsetenv("CUDA_MPS_LOG_DIRECTORY");
    return started || fail("MPS could not be set up");
}

crowd *mps_crowd(void)
{
    if (mps.keeper || start())
        return &mps.clients;
    mps_stop();
    return NULL;
}

void mps_stop(void)
{
    if (!mps.keeper)
        return;
    crowd_dismiss(&mps.clients);
    close(mps.lifeline);
    program_await(mps.keeper, seconds_now() + STOP_SECONDS);
    mps.keeper = 0;
}
