#include "client/cli/keeper.h"

#include "proto/address.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* Its descriptors are the standard three, these two, and then whatever it opens. */
enum { LISTENER_FD = 3, FOUNDER_FD, FIRST_FREE_FD };
enum { MOST_LEASES = 8192, CHECK_MILLISECONDS = 100 };

typedef struct keeper {
    private_daemon daemon;
    struct pollfd watched[1 + MOST_LEASES]; /* the listener, then the leases */
    nfds_t count;
} keeper;

static void point_at_null(int descriptor)
{
    int null = open("/dev/null", O_RDWR);
    dup2(null, descriptor);
    close(null);
}

/* A launcher counts a rank as running until all of its pipes have closed. */
static void drop_descriptors(int founder, int listener)
{
    founder = fcntl(founder, F_DUPFD, FIRST_FREE_FD);
    if (listener >= 0)
        dup3(fcntl(listener, F_DUPFD, FIRST_FREE_FD), LISTENER_FD, O_CLOEXEC);
    else
        close(LISTENER_FD);
    dup3(founder, FOUNDER_FD, O_CLOEXEC);
    closefrom(FIRST_FREE_FD);
    point_at_null(STDIN_FILENO);
    point_at_null(STDOUT_FILENO);
}

/* One rank's core and its limit on files are too little for all ranks. The kernel keeps the daemon
 * within the job's cgroup. */
static void widen_for_ranks(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* A batch system warns of a time limit by sending SIGUSR1 or SIGUSR2 to every process of the job.
 */
static void detach(const keeper_plan *plan, int founder, int listener)
{
    setsid();
    prctl(PR_SET_NAME, "eigmux-keeper");
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);
    drop_descriptors(founder, listener);
    if (plan->among_ranks)
        widen_for_ranks();
}

static void grant(keeper *k, int connection)
{
    send(connection, k->daemon.socket, sizeof k->daemon.socket, MSG_NOSIGNAL);
    k->watched[k->count++] = (struct pollfd){.fd = connection, .events = POLLIN};
}

static void admit(keeper *k)
{
    int connection = accept4(LISTENER_FD, NULL, NULL, SOCK_CLOEXEC);
    if (connection >= 0 && k->count <= MOST_LEASES && address_peer_is(connection, geteuid()))
        grant(k, connection);
    else if (connection >= 0)
        close(connection);
}

/* The founder's stderr is ours until it leaves. */
static void release(keeper *k, nfds_t index)
{
    if (k->watched[index].fd == FOUNDER_FD)
        point_at_null(STDERR_FILENO);
    close(k->watched[index].fd);
    k->watched[index] = k->watched[--k->count];
}

/* Until the last lease ends, which is left open, or the daemon does. A holder sends nothing but
 * its end. */
static void keep(keeper *k)
{
    for (;;) {
        int events = poll(k->watched, k->count, CHECK_MILLISECONDS);
        if (!private_daemon_check(&k->daemon))
            return;
        if (events > 0 && k->watched[0].revents)
            admit(k);
        for (nfds_t index = k->count - 1; events > 0 && index > 0; index--) {
            if (k->watched[index].revents && k->count == 2)
                return;
            if (k->watched[index].revents)
                release(k, index);
        }
    }
}

_Noreturn void keeper_serve(const keeper_plan *plan, int founder, int listener)
{
    static keeper k;
    detach(plan, founder, listener);
    k.watched[k.count++] = (struct pollfd){.fd = listener < 0 ? -1 : LISTENER_FD, .events = POLLIN};
    if (private_daemon_start(&k.daemon, plan->backend)) {
        grant(&k, FOUNDER_FD);
        keep(&k);
    }
    private_daemon_stop(&k.daemon);
    for (nfds_t index = 1; index < k.count; index++)
        send(k.watched[index].fd, "", 1, MSG_NOSIGNAL);
    _exit(0);
}
