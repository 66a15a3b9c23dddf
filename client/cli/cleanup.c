#include "client/cli/cleanup.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>

static const int endings[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                              SIGALRM, SIGXCPU, SIGABRT, SIGBUS,  SIGSEGV};
enum { ENDING_COUNT = sizeof endings / sizeof *endings };

static cleanup *entries;
static pthread_t main_thread;
static sigset_t mask_outside_lock;

static sigset_t ending_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (int k = 0; k < ENDING_COUNT; k++)
        sigaddset(&set, endings[k]);
    return set;
}

/* Other threads take signals too, so they pass them on. The command then dies of the
 * signal itself, which is how a shell knows to stop the loop or script around it. */
static void end_by_signal(int number)
{
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    for (; entries; entries = entries->next)
        entries->undo(entries->context);
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that is ignored, as under nohup, stays so. */
void cleanup_lock(void)
{
    struct sigaction action = {
        .sa_handler = end_by_signal, .sa_mask = ending_set(), .sa_flags = SA_RESTART};
    main_thread = pthread_self();
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, &mask_outside_lock);
    for (int k = 0; k < ENDING_COUNT; k++) {
        struct sigaction current;
        if (sigaction(endings[k], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(endings[k], &action, NULL);
    }
}

void cleanup_unlock(void)
{
    pthread_sigmask(SIG_SETMASK, &mask_outside_lock, NULL);
}

void cleanup_add(cleanup *entry, void (*undo)(void *context), void *context)
{
    *entry = (cleanup){undo, context, entries};
    entries = entry;
}

void cleanup_remove(cleanup *entry)
{
    for (cleanup **link = &entries; *link; link = &(*link)->next) {
        if (*link == entry) {
            *link = entry->next;
            return;
        }
    }
}
