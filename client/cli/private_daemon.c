#include "client/cli/private_daemon.h"

#include "client/cli/installation.h"
#include "client/cli/knock.h"
#include "client/cli/preload.h"
#include "client/cli/terminal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 1000, EXIT_NOT_RUN = 127 };

static bool open_log_and_lifeline(private_daemon *daemon)
{
    int descriptor = memfd_create("eigmuxd log", MFD_CLOEXEC);
    daemon->log = descriptor >= 0 ? fdopen(descriptor, "a+") : NULL;
    return (daemon->log && pipe2(daemon->lifeline, O_CLOEXEC) == 0) ||
           fail("cannot start a private daemon: %s", strerror(errno));
}

static bool make_folder_in(const char *parent, private_daemon *daemon)
{
    int length = snprintf(daemon->folder, sizeof daemon->folder, "%s/eigmux-XXXXXX", parent);
    if (length < (int)sizeof daemon->folder && mkdtemp(daemon->folder))
        return true;
    *daemon->folder = '\0';
    return false;
}

/* A batch system's TMPDIR is often too long for a socket's path. */
static bool make_folder(private_daemon *daemon)
{
    const char *preferred = getenv("TMPDIR");
    if (!(preferred && *preferred == '/' && make_folder_in(preferred, daemon)) &&
        !make_folder_in(P_tmpdir, daemon))
        return fail("cannot make a private daemon's folder in %s: %s", P_tmpdir, strerror(errno));
    snprintf(daemon->socket, sizeof daemon->socket, "%s/socket", daemon->folder);
    return true;
}

/* Has the kernel kill this process group, in mid-job too, when the pipe's other end closes. The
 * parent-death signal would reach the supervisor alone, and only backs that up. */
static bool die_with_command(int lifeline)
{
    return fcntl(lifeline, F_SETOWN, -getpid()) == 0 && fcntl(lifeline, F_SETSIG, SIGKILL) == 0 &&
           fcntl(lifeline, F_SETFL, O_ASYNC) == 0 && fcntl(lifeline, F_SETFD, 0) == 0 &&
           prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
}

/* Its own process group keeps the terminal's signals from it, and lets it be killed as a whole.
 * Under the drop-in LAPACK it would send its solves to itself. */
static _Noreturn void become_daemon(char *const arguments[], int log, int lifeline)
{
    sigset_t none;
    sigemptyset(&none);
    if (setpgid(0, 0) == 0 && die_with_command(lifeline) && dup2(log, STDOUT_FILENO) >= 0 &&
        dup2(log, STDERR_FILENO) >= 0 && preload_remove() &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0)
        execv(arguments[0], arguments);
    _exit(EXIT_NOT_RUN);
}

static bool spawn(private_daemon *daemon, char *program, const char *backend)
{
    char *arguments[] = {program, "--socket", daemon->socket, "--backend", (char *)backend, NULL};
    int log = fileno(daemon->log);
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0)
        become_daemon(arguments, log, daemon->lifeline[0]);
    if (child < 0)
        return fail("cannot start a private daemon: %s", strerror(errno));
    setpgid(child, child);
    daemon->pid = child;
    return true;
}

/* Adopting the serving process lets us wait until it is gone too. */
static void kill_group(pid_t group)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    kill(-group, SIGKILL);
    while (waitpid(-group, NULL, 0) > 0 || errno == EINTR)
        continue;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

/* readdir is not safe in a signal handler. */
static void remove_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    _Alignas(struct dirent64) char entries[4096];
    ssize_t size = getdents64(folder, entries, sizeof entries);
    for (ssize_t at = 0; at < size;) {
        const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
        unlinkat(folder, entry->d_name, 0);
        at += entry->d_reclen;
    }
    close(folder);
    rmdir(path);
}

static void destroy(void *context)
{
    const private_daemon *daemon = context;
    if (daemon->pid > 0)
        kill_group(daemon->pid);
    if (*daemon->folder)
        remove_folder(daemon->folder);
}

/* Leaves it unreaped, so that its number cannot go to another process before it is killed. */
static bool has_ended(const private_daemon *daemon, siginfo_t *end)
{
    *end = (siginfo_t){0};
    return waitid(P_PID, (id_t)daemon->pid, end, WEXITED | WNOHANG | WNOWAIT) != 0 || end->si_pid;
}

static void show_log(FILE *log)
{
    char *line = NULL;
    size_t capacity = 0;
    rewind(log);
    while (getline(&line, &capacity, log) > 0)
        say("  %.*s", (int)strcspn(line, "\n"), line);
    free(line);
}

bool private_daemon_check(const private_daemon *daemon)
{
    siginfo_t end;
    if (!has_ended(daemon, &end))
        return true;
    say("the private daemon has ended (%s %d), and its log says:",
        end.si_code == CLD_EXITED ? "exit status" : "signal", end.si_status);
    show_log(daemon->log);
    return false;
}

static bool await_listening(const private_daemon *daemon)
{
    while (!knock(daemon->socket)) {
        if (!private_daemon_check(daemon))
            return false;
        usleep(POLL_MICROSECONDS);
    }
    return true;
}

bool private_daemon_start(private_daemon *daemon, const char *backend)
{
    *daemon = (private_daemon){.lifeline = {-1, -1}};
    char program[PATH_MAX];
    if (!installation_find(INSTALLED_DAEMON, X_OK, program))
        return fail("cannot start a private daemon: %s: %s", program, strerror(errno));
    if (!open_log_and_lifeline(daemon))
        return false;
    cleanup_lock();
    cleanup_add(&daemon->cleanup, destroy, daemon);
    bool spawned = make_folder(daemon) && spawn(daemon, program, backend ? backend : "auto");
    cleanup_unlock();
    return spawned && await_listening(daemon);
}

eigmux *private_daemon_connect(const private_daemon *daemon)
{
    while (private_daemon_check(daemon)) {
        eigmux *mux = eigmux_connect(daemon->socket);
        if (mux)
            return mux;
        if (eigmux_last_status() != EIGMUX_ENODAEMON && eigmux_last_status() != EIGMUX_ELOST) {
            say("the private daemon does not answer: %s", eigmux_last_error());
            show_log(daemon->log);
            break;
        }
        usleep(POLL_MICROSECONDS);
    }
    return NULL;
}

void private_daemon_stop(private_daemon *daemon)
{
    if (!daemon->log)
        return;
    cleanup_lock();
    destroy(daemon);
    cleanup_remove(&daemon->cleanup);
    cleanup_unlock();
    fclose(daemon->log);
    close(daemon->lifeline[0]);
    close(daemon->lifeline[1]);
    *daemon = (private_daemon){0};
}
