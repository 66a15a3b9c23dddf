#include "client/cli/program.h"

#include "client/cli/terminal.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile pid_t child;

_Noreturn void program_become(char *const words[])
{
    execvp(words[0], words);
    int error = errno;
    bool is_unknown = error == ENOENT && !strchr(words[0], '/');
    if (is_unknown && access(words[0], X_OK) == 0)
        say("cannot run %s: it is not in $PATH; write ./%s for the one here", words[0], words[0]);
    else if (is_unknown)
        say("cannot run %s: it is not in $PATH; install it, or give its path", words[0]);
    else
        say("cannot run %s: %s", words[0], strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* The terminal signals the whole process group, and mpirun takes a second SIGINT for an order to
 * skip its cleanup. Only a hangup goes to the session's leader alone. */
static bool child_has_it_too(int number, const siginfo_t *origin)
{
    if (origin->si_code != SI_KERNEL)
        return origin->si_code == SI_USER && origin->si_pid == child;
    return number == SIGHUP ? getsid(0) != getpid()
                            : number == SIGINT || number == SIGQUIT || number == SIGTSTP ||
                                  number == SIGWINCH || number == SIGCONT;
}

static void take_default_action(int number)
{
    struct sigaction ours;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    sigaction(number, &ours, NULL);
}

static void relay(int number, siginfo_t *origin, __attribute__((unused)) void *context)
{
    int error = errno;
    if (!child_has_it_too(number, origin))
        kill(child, number);
    if (number == SIGTSTP)
        take_default_action(number);
    errno = error;
}

/* The others are about this process itself. */
static bool is_relayed(int number)
{
    return number != SIGCHLD && number != SIGTTIN && number != SIGTTOU && number != SIGSEGV &&
           number != SIGBUS && number != SIGFPE && number != SIGILL && number != SIGSYS &&
           number != SIGTRAP;
}

static void start_relay(void)
{
    struct sigaction action = {.sa_sigaction = relay, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    for (int number = 1; number <= SIGRTMAX; number++)
        if (is_relayed(number))
            sigaction(number, &action, NULL);
}

/* SIGKILL cannot be passed on, so the kernel does it. */
static _Noreturn void become_child(char *const words[], pid_t parent, const sigset_t *mask)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_OWN_FAILURE);
    sigprocmask(SIG_SETMASK, mask, NULL);
    program_become(words);
}

/* It is left unreaped, so that a late signal cannot reach another process with its number. */
bool program_attend(char *const words[], siginfo_t *end)
{
    sigset_t all, inherited;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &inherited);
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    child = fork();
    if (child == 0)
        become_child(words, parent, &inherited);
    if (child < 0)
        return fail("cannot run %s: %s", words[0], strerror(errno));
    start_relay();
    pthread_sigmask(SIG_UNBLOCK, &all, NULL);
    return TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, end, WEXITED | WNOWAIT)) == 0 ||
           fail("cannot wait for %s: %s", words[0], strerror(errno));
}

/* A core dump of ours would replace the program's. */
_Noreturn void program_imitate(const siginfo_t *end)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    waitpid(child, NULL, 0);
    if (end->si_code == CLD_EXITED)
        _exit(end->si_status);
    prctl(PR_SET_DUMPABLE, 0);
    take_default_action(end->si_status);
    _exit(128 + end->si_status);
}
