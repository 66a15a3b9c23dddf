/* A command's side of keeper.h. Ranks meet at a name in the abstract socket namespace: only one of
 * them can bind it, and it vanishes with the keeper. */
#include "client/cli/batch.h"
#include "client/cli/keeper.h"
#include "client/cli/terminal.h"
#include "proto/address.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIND = SOCK_SEQPACKET | SOCK_CLOEXEC, MOST_TRIES = 5000, PAUSE_MICROSECONDS = 2000 };
enum { LOG_MILLISECONDS = 10000 };

static ssize_t receive(int connection, void *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(connection, bytes, size, 0));
}

static bool is_granted(lease *l)
{
    return receive(l->connection, l->socket, sizeof l->socket) == sizeof l->socket;
}

/* Takes over `listener`. */
static bool found_keeper(const keeper_plan *plan, int listener, lease *l)
{
    if (*plan->announcement)
        say("%s", plan->announcement);
    int ends[2];
    if (socketpair(AF_UNIX, KIND, 0, ends) != 0 || (l->keeper = fork()) < 0)
        return fail("cannot start a private daemon: %s", strerror(errno));
    if (l->keeper == 0) {
        close(ends[0]);
        keeper_serve(plan, ends[1], listener);
    }
    if (listener >= 0)
        close(listener);
    close(ends[1]);
    l->connection = ends[0];
    if (is_granted(l))
        return true;
    waitpid(l->keeper, NULL, 0);
    return false;
}

/* A try fails while a keeper is being born or is ending, or when its daemon did not start. */
static bool meet_ranks(const keeper_plan *plan, lease *l)
{
    struct sockaddr_un place = {.sun_family = AF_UNIX};
    const struct sockaddr *address = (const struct sockaddr *)&place;
    snprintf(place.sun_path + 1, sizeof place.sun_path - 1, "eigmux-keeper-%u-%016" PRIx64,
             (unsigned)geteuid(), batch_launch_key(plan->backend));
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        l->connection = socket(AF_UNIX, KIND, 0);
        if (l->connection < 0)
            return fail("cannot reach the other ranks' daemon: %s", strerror(errno));
        if (bind(l->connection, address, sizeof place) == 0 &&
            listen(l->connection, SOMAXCONN) == 0)
            return found_keeper(plan, l->connection, l);
        bool connected = connect(l->connection, address, sizeof place) == 0;
        if (connected && !address_peer_is(l->connection, geteuid()))
            return fail("another user holds the name @%s, where the ranks meet; see --private",
                        place.sun_path + 1);
        if (connected && is_granted(l))
            return true;
        close(l->connection);
        usleep(PAUSE_MICROSECONDS);
    }
    return fail("cannot reach the other ranks' daemon through @%s; see --private",
                place.sun_path + 1);
}

bool lease_take(const keeper_plan *plan, lease *l)
{
    *l = (lease){0};
    return plan->among_ranks ? meet_ranks(plan, l) : found_keeper(plan, -1, l);
}

/* After a failure the keeper shows the daemon's log, and exits. */
bool lease_await_daemon(const lease *l)
{
    eigmux *mux = eigmux_connect(l->socket);
    if (mux) {
        eigmux_close(mux);
        return true;
    }
    if (poll(&(struct pollfd){.fd = l->connection, .events = POLLIN}, 1, LOG_MILLISECONDS) > 0)
        return fail("the private daemon failed to start");
    return fail_in_library();
}

void lease_end(lease *l)
{
    char farewell;
    shutdown(l->connection, SHUT_WR);
    bool is_last = false;
    while (receive(l->connection, &farewell, 1) > 0)
        is_last = true;
    if (is_last && l->keeper > 0)
        waitpid(l->keeper, NULL, 0);
    close(l->connection);
}
