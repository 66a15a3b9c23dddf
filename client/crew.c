#include "client/crew.h"

#include "proto/fault.h"
#include "proto/vigil.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static struct crew {
    pthread_mutex_t lock;
    pthread_cond_t offered, finished;
    void (*task)(void *context); /* NULL while no call has the crew */
    void *context;
    int threads, vacancies;
    atomic_int working;
} crew = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .offered = PTHREAD_COND_INITIALIZER,
          .finished = PTHREAD_COND_INITIALIZER};

static void in_child(void)
{
    crew = (struct crew){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .offered = PTHREAD_COND_INITIALIZER,
                         .finished = PTHREAD_COND_INITIALIZER};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, in_child);
}

static bool await_vacancy(void)
{
    struct timespec limit;
    clock_gettime(CLOCK_MONOTONIC, &limit);
    limit.tv_sec++;
    while (crew.vacancies == 0 &&
           pthread_cond_clockwait(&crew.offered, &crew.lock, CLOCK_MONOTONIC, &limit) == 0)
        continue;
    return crew.vacancies > 0;
}

static void *help(void *unused UNUSED)
{
    pthread_mutex_lock(&crew.lock);
    while (await_vacancy()) {
        crew.vacancies--;
        crew.working++;
        pthread_mutex_unlock(&crew.lock);
        crew.task(crew.context);
        pthread_mutex_lock(&crew.lock);
        if (--crew.working == 0)
            pthread_cond_signal(&crew.finished);
    }
    crew.threads--;
    pthread_mutex_unlock(&crew.lock);
    return NULL;
}

static void hire(int threads)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t t; crew.threads < threads && pthread_create(&t, NULL, help, NULL) == 0;) {
        pthread_detach(t);
        crew.threads++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool offer(void (*task)(void *context), void *context, int helpers)
{
    pthread_mutex_lock(&crew.lock);
    const bool is_free = !crew.task;
    if (is_free) {
        crew.task = task;
        crew.context = context;
        crew.vacancies = helpers;
        if (crew.threads < helpers)
            hire(helpers);
    }
    pthread_mutex_unlock(&crew.lock);
    if (is_free)
        pthread_cond_broadcast(&crew.offered);
    return is_free;
}

static void dismiss(void)
{
    pthread_mutex_lock(&crew.lock);
    crew.vacancies = 0;
    pthread_mutex_unlock(&crew.lock);
    vigil last_chunks = {0};
    for (vigil_begin(&last_chunks); crew.working > 0 && vigil_continue(&last_chunks);)
        continue;
    pthread_mutex_lock(&crew.lock);
    while (crew.working > 0)
        pthread_cond_wait(&crew.finished, &crew.lock);
    crew.task = NULL;
    pthread_mutex_unlock(&crew.lock);
}

void crew_run(void (*task)(void *context), void *context, int helpers)
{
    const bool helped = helpers > 0 && offer(task, context, helpers);
    task(context);
    if (helped)
        dismiss();
}
