#include "tests/soak/client.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/soak/call.h"

enum { MOST_AT_ONCE = 4, THREADS = 3, SIGNAL_MICROSECONDS = 2000 };
/* One client in so many is of each kind. */
enum { INTERRUPTED_PERIOD = 5, THREADED_PERIOD = 16 };

typedef struct client {
    const catalog *jobs;
    ledger *book;
    int number;
    uint64_t random;
    eigmux *mux; /* NULL: the thread's own connection */
    bool keeps_mux, forks;
    eigmux_buffer *buffer;
    int outages_at_alloc; /* of the buffer */
} client;

static bool one_in(client *self, int odds)
{
    return random_below(&self->random, odds) == 0;
}

static bool outage_since(const client *self, int outages)
{
    return outages % 2 == 1 || self->book->outages != outages;
}

static void drop_buffer(client *self)
{
    eigmux_buffer_free(self->buffer);
    self->buffer = NULL;
}

/* One buffer serves many calls, since freeing it waits for the whole GPU. */
static eigmux_buffer *buffer_for(client *self, const recipe *r)
{
    if (self->buffer &&
        (eigmux_buffer_size(self->buffer) < call_buffer_bytes(r) || one_in(self, 50)))
        drop_buffer(self);
    if (!self->buffer) {
        self->outages_at_alloc = self->book->outages;
        if (eigmux_buffer_alloc(self->mux, call_buffer_bytes(r), &self->buffer) != 0)
            errx(EXIT_FAILURE, "eigmux_buffer_alloc: %s", eigmux_last_error());
    }
    return self->buffer;
}

static call draw_call(client *self, bool may_use_buffer)
{
    call c = {.recipe = catalog_draw(self->jobs, &self->random), .mux = self->mux};
    c.is_apart = one_in(self, 2);
    c.deadline = one_in(self, 50) ? 1e-4 * (1 + random_below(&self->random, 100)) : 0;
    const int homes = may_use_buffer && one_in(self, 2) ? HOMES : HOME_BUFFER;
    const home usual = one_in(self, 2) ? HOME_ORDINARY : (home)random_below(&self->random, homes);
    const bool is_mixed = one_in(self, 8);
    for (int k = 0; k < CALL_ARRAYS; k++) {
        c.homes[k] = is_mixed ? (home)random_below(&self->random, homes) : usual;
        if (c.homes[k] == HOME_BUFFER && !c.buffer)
            c.buffer = buffer_for(self, c.recipe);
    }
    return c;
}

/* Each error must be one that the manual gives for this call, in what happened during it. */
static void judge(client *self, call *c, int outages)
{
    const int error = call_end(c);
    const bool is_stale = c->buffer && outage_since(self, self->outages_at_alloc);
    if (error == 0)
        self->book->answered++;
    else if (error == EIGMUX_EDEADLINE && c->deadline > 0)
        self->book->late++;
    else if (error == EIGMUX_ELOST && call_can_be_lost(c) &&
             (is_stale || outage_since(self, outages)))
        self->book->lost++;
    else if (error == EIGMUX_EDEVICE && outage_since(self, outages))
        self->book->blamed++;
    else
        call_fail(c, "nothing explains this error");
    if (error != 0 && is_stale)
        drop_buffer(self);
}

/* One blocking call, or several that are submitted and then awaited from the last to the first. */
static void play_round(client *self)
{
    call calls[MOST_AT_ONCE];
    const int outages = self->book->outages;
    const bool submits = one_in(self, 4);
    const int count = submits ? 1 + random_below(&self->random, MOST_AT_ONCE) : 1;
    for (int k = 0; k < count; k++) {
        calls[k] = draw_call(self, k == 0);
        calls[k].is_submitted = submits;
        call_begin(&calls[k]);
    }
    for (int k = count - 1; k >= 0; k--)
        judge(self, &calls[k], outages);
}

static eigmux *connect_or_end(void)
{
    eigmux *mux = eigmux_connect(NULL);
    if (!mux)
        errx(EXIT_FAILURE, "eigmux_connect: %s", eigmux_last_error());
    return mux;
}

static void reconnect(client *self)
{
    eigmux_close(self->mux);
    self->mux = one_in(self, 2) ? connect_or_end() : NULL;
}

/* The other threads are in the middle of calls, whose locks and memory the child must not need. */
static void play_in_child(client *self)
{
    client child = {.jobs = self->jobs, .book = self->book, .random = random_bits(&self->random)};
    const pid_t pid = client_fork();
    if (pid == 0) {
        play_round(&child);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status != 0)
        errx(EXIT_FAILURE, "a forked child ended with wait status %#x", status);
    self->book->forks++;
}

static void *play(void *argument)
{
    client *self = argument;
    while (!self->book->is_over) {
        if (!self->keeps_mux && one_in(self, 100))
            reconnect(self);
        if (self->forks && one_in(self, 4))
            play_in_child(self);
        play_round(self);
        self->book->rounds[self->number]++;
    }
    drop_buffer(self);
    if (!self->keeps_mux)
        eigmux_close(self->mux);
    return NULL;
}

/* The first thread has a connection of its own, and the others share one. */
static void play_on_threads(client *self)
{
    client team[THREADS];
    pthread_t threads[THREADS];
    eigmux *shared = connect_or_end();
    for (int k = 0; k < THREADS; k++) {
        team[k] = *self;
        team[k].random = random_bits(&self->random);
        team[k].mux = k > 0 ? shared : NULL;
        team[k].keeps_mux = k > 0;
        if (pthread_create(&threads[k], NULL, play, &team[k]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    }
    self->forks = !getenv("SOAK_NO_FORKS");
    if (self->forks)
        play_in_child(self);
    play(self);
    for (int k = 0; k < THREADS; k++)
        pthread_join(threads[k], NULL);
    eigmux_close(shared);
}

static atomic_long *signals;

static void count_signal(int number)
{
    (void)number;
    ++*signals;
}

/* Without SA_RESTART, every wait in the library can end with EINTR. */
static void start_interrupting(ledger *book)
{
    const struct timeval period = {.tv_usec = SIGNAL_MICROSECONDS};
    signals = &book->signals;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

pid_t client_fork(void)
{
    const pid_t parent = getpid(), pid = fork();
    if (pid < 0)
        err(EXIT_FAILURE, "fork");
    if (pid == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return pid;
}

void client_run(const catalog *jobs, ledger *book, int number, uint64_t seed)
{
    client self = {.jobs = jobs, .book = book, .number = number, .random = seed};
    if (number % INTERRUPTED_PERIOD == 3)
        start_interrupting(book);
    if (number % THREADED_PERIOD == 0)
        play_on_threads(&self);
    else
        play(&self);
}
