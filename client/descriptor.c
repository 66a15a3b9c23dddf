#include "client/descriptor.h"

#include "client/lock.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int *open_fds;
static size_t open_count;
static unsigned generation;

static void before_fork(void)
{
    lock_take(&lock);
}

static void in_parent(void)
{
    lock_release(&lock);
}

static void in_child(void)
{
    while (open_count > 0)
        close(open_fds[--open_count]);
    generation++;
    lock_release(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

int descriptor_open(int (*create)(void))
{
    lock_take(&lock);
    int *grown = realloc(open_fds, (open_count + 1) * sizeof *grown);
    const int fd = grown ? create() : -1, error = errno;
    if (grown)
        open_fds = grown;
    if (fd >= 0)
        open_fds[open_count++] = fd;
    lock_release(&lock);
    errno = error;
    return fd;
}

void descriptor_close(int fd)
{
    lock_take(&lock);
    for (size_t i = 0; i < open_count; i++) {
        if (open_fds[i] == fd) {
            open_fds[i] = open_fds[--open_count];
            close(fd);
            break;
        }
    }
    lock_release(&lock);
}

unsigned descriptor_generation(void)
{
    return generation;
}
