#include "tests/bench/crowd/crowd.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/bench/failure.h"
#include "tests/bench/service.h"
#include "tests/bench/side.h"

enum { ANSWER_SECONDS = 90, EXIT_SECONDS = 20 };

static bool add_client(crowd *c)
{
    char path[PATH_MAX];
    int ends[2];
    program_path(path, "bench");
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail("socketpair: %s", strerror(errno));
    c->pids[c->count] = program_start_apart((char *[]){path, CLIENT_OPTION, NULL}, ends[1]);
    close(ends[1]);
    if (!c->pids[c->count]) {
        close(ends[0]);
        return false;
    }
    c->sockets[c->count++] = ends[0];
    return true;
}

bool crowd_grow(crowd *c, int count)
{
    while (c->count < count)
        if (!add_client(c))
            return false;
    return true;
}

static bool tell(const crowd *c, int k, const void *message, size_t bytes)
{
    return message_send(c->sockets[k], message, bytes) || fail("client %d has ended", k);
}

bool crowd_collect(crowd *c, double rates[])
{
    double deadline = seconds_now() + ANSWER_SECONDS;
    for (int k = 0; k < c->count; k++) {
        tally answer;
        if (!message_receive(c->sockets[k], &answer, sizeof answer, deadline))
            return fail("client %d has ended, or has not answered in %d s", k, ANSWER_SECONDS);
        if (answer.causes[0])
            return fail("client %d:\n%s", k, answer.causes);
        rates[k] = answer.rate;
    }
    return true;
}

bool crowd_prepare(crowd *c, const part parts[])
{
    double ignored[CROWD_LARGEST];
    for (int k = 0; k < c->count; k++)
        if (!tell(c, k, &parts[k], sizeof *parts))
            return false;
    return crowd_collect(c, ignored);
}

bool crowd_go(crowd *c, window when)
{
    for (int k = 0; k < c->count; k++)
        if (!tell(c, k, &when, sizeof when))
            return false;
    return true;
}

bool crowd_has_finished(const crowd *c)
{
    for (int k = 0; k < c->count; k++)
        if (poll(&(struct pollfd){.fd = c->sockets[k], .events = POLLIN}, 1, 0) != 1)
            return false;
    return true;
}

void crowd_dismiss(crowd *c)
{
    for (int k = 0; k < c->count; k++)
        close(c->sockets[k]);
    double deadline = seconds_now() + EXIT_SECONDS;
    for (int k = 0; k < c->count; k++)
        program_await(c->pids[k], deadline);
    c->count = 0;
}
