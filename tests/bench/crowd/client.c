#include "tests/bench/crowd/client.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/eigmux.h"
#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/bench/service.h"
#include "tests/support/cores.h"

enum { SILENCE_SECONDS = 120 };

static const contender ROLES[] = {
    [ROLE_CALLER] = {"eigmux", &OUR_SOLVE, &MEMORY_ORDINARY},
    [ROLE_CUSOLVER] = {"cusolver", &WARM_CUSOLVER, &MEMORY_ORDINARY},
    [ROLE_LAPACK] = {"lapack", &LAPACK_ON_ONE_CORE, &MEMORY_ORDINARY},
    [ROLE_QUEUER] = {"eigmux", &OUR_LONG_QUEUE, &MEMORY_ALLOC},
    [ROLE_HOG] = {"eigmux", &OUR_SHORT_QUEUE, &MEMORY_ALLOC},
    [ROLE_SPAWNER] = {"eigmux", &OUR_FRESH_PROCESS, &MEMORY_ORDINARY},
    [ROLE_CULPRIT] = {"eigmux", &OUR_MARKED_ADD, &MEMORY_ORDINARY},
};

bool message_send(int socket, const void *message, size_t bytes)
{
    return send(socket, message, bytes, MSG_NOSIGNAL) == (ssize_t)bytes;
}

bool message_receive(int socket, void *message, size_t bytes, double deadline)
{
    int milliseconds = (int)fmax(0, 1e3 * (deadline - seconds_now()));
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, milliseconds) == 1 &&
           recv(socket, message, bytes, 0) == (ssize_t)bytes;
}

bool client_call(side *s, const char *route, double *seconds)
{
    if (!side_call(s, 0, seconds))
        return false;
    if (route[0] && strcmp(eigmux_last_route(), route) != 0)
        return fail("the route was %s, and should be %s", eigmux_last_route(), route);
    return side_check(s);
}

static bool hear(void *message, size_t bytes)
{
    return message_receive(STDIN_FILENO, message, bytes, seconds_now() + SILENCE_SECONDS);
}

static bool answer(double rate)
{
    tally t = {.rate = rate};
    if (failure_causes())
        snprintf(t.causes, sizeof t.causes, "%s", failure_causes());
    return message_send(STDIN_FILENO, &t, sizeof t) && !failure_causes();
}

/* A process that has changed its user may not open its own files in /proc, unless it asks. */
static bool become_other_user(void)
{
    return (setuid(OTHER_USER) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0) ||
           fail("cannot become user %d: %s", OTHER_USER, strerror(errno));
}

/* A call that straddles an end of the window counts in part, so that slow calls are counted fairly.
 */
double client_keep_calling(side *s, const char *route, window when)
{
    const int heavy_checks = s->work->heavy_checks;
    double calls = 0, now = seconds_now(), ignored;
    do {
        double began = now;
        if (!client_call(s, route, &ignored))
            return 0;
        now = seconds_now();
        calls += fmax(0, fmin(now, when.last) - fmax(began, when.first)) / (now - began);
    } while (now < when.stop);
    if (s->work->heavy_checks != heavy_checks)
        fail("the results of %s vary, so checking them has slowed it", s->who->name);
    return when.last > when.first ? calls / (when.last - when.first) : 0;
}

static bool play(const part *p)
{
    window when;
    double ignored;
    workload *work = (p->role == ROLE_CULPRIT ? &ADD : &SOLVE)->create(&p->input);
    side *s = !p->is_other_user || become_other_user() ? side_open(&ROLES[p->role], work) : NULL;
    if (s)
        client_call(s, p->route, &ignored);
    bool goes_on = answer(0) && s && hear(&when, sizeof when) &&
                   answer(client_keep_calling(s, p->route, when));
    side_close(s);
    work->destroy(work);
    return goes_on;
}

int client_main(void)
{
    cores_give_blas(1);
    for (part p; hear(&p, sizeof p);)
        if (!play(&p))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
