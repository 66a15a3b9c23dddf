#include "client/descriptor.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int *open_fds;
static size_t open_count;
static unsigned generation;

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void in_child(void)
{
    while (open_count > 0)
        close(open_fds[--open_count]);
    generation++;
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

int descriptor_open(int (*create)(void))
{
    pthread_mutex_lock(&lock);
    int *grown = realloc(open_fds, (open_count + 1) * sizeof *grown);
    const int fd = grown ? create() : -1, error = errno;
    if (grown)
        open_fds = grown;
    if (fd >= 0)
        open_fds[open_count++] = fd;
    pthread_mutex_unlock(&lock);
    errno = error;
    return fd;
}

void descriptor_close(int fd)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < open_count; i++) {
        if (open_fds[i] == fd) {
            open_fds[i] = open_fds[--open_count];
            close(fd);
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

unsigned descriptor_generation(void)
{
    return generation;
}
