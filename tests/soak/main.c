/* Loads the daemon at $EIGMUX_SOCKET, and prints how the calls ended, as JSON.
 *
 *   soak crowd SEED ORDER JOBS RESTARTS   64 clients, killed at random, until JOBS are answered.
 *                                         The serving process is killed RESTARTS times.
 *   soak connections SEED ORDER COUNT     COUNT connections at once, each with a job
 *
 * ORDER is that of the largest problems. The exit status is 1 after a wrong outcome or a hang.
 * $SOAK_NO_FORKS keeps clients that have threads from forking. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/soak/call.h"
#include "tests/soak/client.h"

enum { EXIT_USAGE = 2, HANG_SECONDS = 60, POLL_MICROSECONDS = 1000, JOBS_PER_KILL = 150 };

typedef struct member {
    pid_t pid; /* 0 once it has ended */
    long rounds;
    time_t last_sign;
} member;

typedef struct crowd {
    const catalog *jobs;
    ledger *book;
    uint64_t random;
    member members[CLIENTS];
    long kills;
} crowd;

static eigmux_status_info daemon_status(void)
{
    eigmux_status_info status = {.size = sizeof status};
    if (eigmux_status(NULL, &status) != 0)
        errx(EXIT_FAILURE, "eigmux_status: %s", eigmux_last_error());
    return status;
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static void start_client(crowd *c, int k)
{
    const uint64_t seed = random_bits(&c->random);
    const pid_t pid = client_fork();
    if (pid == 0) {
        client_run(c->jobs, c->book, k, seed);
        _exit(EXIT_SUCCESS);
    }
    c->members[k].pid = pid;
}

/* Half of the clients are never killed, so that a kill cannot hide a call that hangs. */
static void replace_client(crowd *c)
{
    const int k = random_below(&c->random, CLIENTS / 2);
    int status = 0;
    kill(c->members[k].pid, SIGKILL);
    waitpid(c->members[k].pid, &status, 0);
    if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
        errx(EXIT_FAILURE, "client %d ended with wait status %#x", k, status);
    c->kills++;
    start_client(c, k);
}

static void restart_daemon(crowd *c)
{
    const eigmux_status_info before = daemon_status();
    c->book->outages++;
    if (before.pid <= 0 || kill((pid_t)before.pid, SIGKILL) != 0)
        err(EXIT_FAILURE, "cannot kill the serving process");
    while (daemon_status().epoch == before.epoch)
        usleep(POLL_MICROSECONDS);
    c->book->outages++;
}

/* Returns whether any client is left. */
static bool watch(crowd *c)
{
    bool is_any_left = false;
    usleep(POLL_MICROSECONDS);
    for (int k = 0; k < CLIENTS; k++) {
        member *m = &c->members[k];
        int status = 0;
        if (m->pid && waitpid(m->pid, &status, WNOHANG) == m->pid)
            m->pid = 0;
        if (status != 0)
            errx(EXIT_FAILURE, "client %d ended with wait status %#x", k, status);
        if (m->rounds != c->book->rounds[k] || !m->last_sign)
            *m = (member){m->pid, c->book->rounds[k], seconds_now()};
        if (m->pid && seconds_now() - m->last_sign > HANG_SECONDS)
            errx(EXIT_FAILURE, "client %d has been in one call for %d s", k, HANG_SECONDS);
        is_any_left |= m->pid != 0;
    }
    return is_any_left;
}

static void run_until(crowd *c, long answered)
{
    const long kills = answered / JOBS_PER_KILL;
    while ((c->book->answered < answered || c->kills < kills) && watch(c))
        if (c->kills < MIN(kills, c->book->answered / JOBS_PER_KILL))
            replace_client(c);
}

static void run_crowd(const catalog *jobs, uint64_t seed, long answers, long restarts)
{
    ledger *book =
        mmap(NULL, sizeof *book, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (book == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    crowd c = {.jobs = jobs, .book = book, .random = seed};
    for (int k = 0; k < CLIENTS; k++)
        start_client(&c, k);
    const long stretch = answers / (restarts + 1);
    for (long k = 0; k < restarts; k++) {
        run_until(&c, k * stretch + stretch / 2 + random_below(&c.random, (int)stretch / 2 + 1));
        restart_daemon(&c);
    }
    run_until(&c, answers);
    book->is_over = true;
    while (watch(&c))
        continue;
    printf("{\"answered\": %ld, \"lost\": %ld, \"late\": %ld, \"blamed\": %ld, \"kills\": %ld, "
           "\"signals\": %ld, \"forks\": %ld}\n",
           book->answered, book->lost, book->late, book->blamed, c.kills, book->signals,
           book->forks);
}

static void run_connections(const catalog *jobs, uint64_t seed, long count)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    call *calls = zeroed(count, sizeof *calls);
    for (call *c = calls; c < calls + count; c++) {
        *c = (call){catalog_draw(jobs, &seed), eigmux_connect(NULL), .is_submitted = true};
        if (!c->mux)
            errx(EXIT_FAILURE, "connection %td: %s", c - calls, eigmux_last_error());
    }
    for (call *c = calls; c < calls + count; c++)
        call_begin(c);
    const long open = daemon_status().connections;
    for (call *c = calls; c < calls + count; c++) {
        if (call_end(c) != 0)
            call_fail(c, "the job was not served");
        eigmux_close(c->mux);
    }
    free(calls);
    printf("{\"answered\": %ld, \"connections\": %ld}\n", count, open);
}

static long number(const char *text)
{
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < 0)
        errx(EXIT_USAGE, "'%s' is not a count", text);
    return value;
}

int main(int argc, char **argv)
{
    static catalog jobs;
    const bool is_crowd = argc == 6 && strcmp(argv[1], "crowd") == 0;
    if (!getenv("EIGMUX_SOCKET") || !(is_crowd || (argc == 5 && !strcmp(argv[1], "connections"))))
        errx(EXIT_USAGE, "usage: EIGMUX_SOCKET=PATH soak crowd SEED ORDER JOBS RESTARTS\n"
                         "             EIGMUX_SOCKET=PATH soak connections SEED ORDER COUNT");
    const uint64_t seed = number(argv[2]);
    catalog_create(&jobs, (int)number(argv[3]), seed);
    if (is_crowd)
        run_crowd(&jobs, seed, number(argv[4]), number(argv[5]));
    else
        run_connections(&jobs, seed, number(argv[4]));
    return EXIT_SUCCESS;
}
