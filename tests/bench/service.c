#include "tests/bench/service.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/eigmux.h"
#include "tests/bench/failure.h"
#include "tests/bench/side.h"
#include "tests/bench/tripwire/tripwire.h"

enum { START_SECONDS = 120, POLL_MICROSECONDS = 5000, LOG_BYTES = 1800 };

typedef struct service {
    const char *backend;
    char folder[32], socket[48];
    pid_t pid; /* 0 unless it runs */
    int log;
    bool has_tripwire, was_started, is_ready;
} service;

static service services[] = {{.backend = "cuda"},
                             {.backend = "cusolver"},
                             {.backend = "auto"},
                             {.backend = "cpu"},
                             {.backend = "cuda", .has_tripwire = true},
                             {.backend = "cpu", .has_tripwire = true}};
static const service *selected;
static const service *const SERVICES_END = services + sizeof services / sizeof *services;

void program_path(char path[PATH_MAX], const char *relative)
{
    char self[PATH_MAX] = "";
    bool known = readlink("/proc/self/exe", self, sizeof self - 1) > 0;
    snprintf(path, PATH_MAX, "%s/%s", known ? dirname(self) : ".", relative);
}

/* The first of two variables with one name is the one that counts. */
static char **environment_with(const char *variable)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **all = zeroed(count + 2, sizeof *all);
    all[0] = (char *)variable;
    memcpy(all + (variable != NULL), environ, count * sizeof *all);
    return all;
}

bool program_run(char *const arguments[], const char *variable, int output, int errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (errors >= 0)
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    char **environment = environment_with(variable);
    pid_t pid;
    const int error = posix_spawnp(&pid, arguments[0], &actions, NULL, arguments, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return fail("cannot start %s: %s", arguments[0], strerror(error));
    int status = -1;
    waitpid(pid, &status, 0);
    return status == 0 || fail("%s ended with wait status %#x", arguments[0], status);
}

pid_t program_start_apart(char *const arguments[], int input)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t pid;
    int error = posix_spawn(&pid, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail("cannot start %s: %s", arguments[0], strerror(error));
    return error ? 0 : pid;
}

void program_await(pid_t pid, double deadline)
{
    while (waitpid(pid, NULL, WNOHANG) == 0 && seconds_now() < deadline)
        usleep(POLL_MICROSECONDS);
}

static bool wrap_in_tripwire(const char *backend, char module[PATH_MAX])
{
    char relative[64];
    snprintf(relative, sizeof relative, "../lib/eigmux/%s.so", backend);
    program_path(module, relative);
    if (setenv(TRIPWIRE_VARIABLE, module, 1) != 0)
        return fail("setenv: %s", strerror(errno));
    program_path(module, "tripwire.so");
    return true;
}

static bool launch(service *daemon)
{
    char path[PATH_MAX], backend[PATH_MAX];
    program_path(path, "../bin/eigmuxd");
    snprintf(backend, sizeof backend, "%s", daemon->backend);
    if (daemon->has_tripwire && !wrap_in_tripwire(daemon->backend, backend))
        return false;
    /* The peers run on the first GPU, so ours must too. */
    const char *devices = strcmp(daemon->backend, "cpu") == 0 ? NULL : "--devices";
    pid_t pid = fork();
    if (pid < 0)
        return fail("cannot start %s: %s", path, strerror(errno));
    if (pid == 0) {
        /* It ends with this process, however that ends. */
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(daemon->log, STDOUT_FILENO);
        dup2(daemon->log, STDERR_FILENO);
        execl(path, path, "--socket", daemon->socket, "--backend", backend, devices, "0", NULL);
        perror(path);
        _exit(EXIT_FAILURE);
    }
    daemon->pid = pid;
    return true;
}

static bool await_ready(service *daemon)
{
    char log[LOG_BYTES] = "";
    double deadline = seconds_now() + START_SECONDS;
    while (daemon->pid && seconds_now() < deadline) {
        usleep(POLL_MICROSECONDS);
        if (waitpid(daemon->pid, NULL, WNOHANG) != 0)
            daemon->pid = 0;
        if (pread(daemon->log, log, sizeof log - 1, 0) > 0 && daemon->pid && strstr(log, "ready"))
            return true;
    }
    return fail("the daemon's log: %s", log);
}

static bool admit_other_user(const service *daemon)
{
    return geteuid() != 0 ||
           (chmod(daemon->folder, 0711) == 0 && chown(daemon->socket, OTHER_USER, -1) == 0) ||
           fail("cannot give the socket to user %d: %s", OTHER_USER, strerror(errno));
}

static bool start(service *daemon)
{
    daemon->was_started = true;
    daemon->log = memfd_create("log", MFD_CLOEXEC);
    snprintf(daemon->folder, sizeof daemon->folder, "/tmp/eigmux-bench-XXXXXX");
    if (daemon->log < 0 || !mkdtemp(daemon->folder))
        return fail("cannot make the daemon's files: %s", strerror(errno));
    snprintf(daemon->socket, sizeof daemon->socket, "%s/socket", daemon->folder);
    return launch(daemon) && await_ready(daemon) && admit_other_user(daemon);
}

static bool select_daemon(const char *backend, bool has_tripwire)
{
    service *daemon = services;
    while (daemon < SERVICES_END &&
           (strcmp(daemon->backend, backend) != 0 || daemon->has_tripwire != has_tripwire))
        daemon++;
    if (daemon == SERVICES_END)
        return fail("there is no back end named %s", backend);
    if (!daemon->was_started)
        daemon->is_ready = start(daemon);
    if (!daemon->is_ready)
        return fail("eigmuxd --backend %s did not start", backend);
    selected = daemon;
    /* Each row has a new connection, and so nothing that an earlier row left in one. */
    eigmux_close(NULL);
    return setenv("EIGMUX_SOCKET", daemon->socket, 1) == 0 || fail("setenv: %s", strerror(errno));
}

bool service_select(const char *backend)
{
    return select_daemon(backend, false);
}

bool service_select_tripwire(const char *backend)
{
    return select_daemon(backend, true);
}

bool service_has_logged(const char *text)
{
    char log[LOG_BYTES] = "";
    return (pread(selected->log, log, sizeof log - 1, 0) > 0 && strstr(log, text)) ||
           fail("the daemon's log lacks \"%s\": %s", text, log);
}

void service_stop_all(void)
{
    eigmux_close(NULL);
    for (service *daemon = services; daemon < SERVICES_END; daemon++) {
        if (daemon->pid) {
            kill(daemon->pid, SIGTERM);
            waitpid(daemon->pid, NULL, 0);
        }
        if (daemon->was_started) {
            close(daemon->log);
            unlink(daemon->socket);
            rmdir(daemon->folder);
        }
    }
}
