#include "daemon/closer.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

void closer_init(closer *c)
{
    *c = (closer){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static bool take_next(closer *c, int *fd)
{
    pthread_mutex_lock(&c->lock);
    const bool found = c->has_thread = spool_size(&c->queue) > 0;
    if (found) {
        memcpy(fd, spool_data(&c->queue), sizeof *fd);
        spool_consume(&c->queue, sizeof *fd);
    }
    pthread_mutex_unlock(&c->lock);
    return found;
}

static void *close_all(void *argument)
{
    closer *c = argument;
    for (int fd; take_next(c, &fd); c->open--)
        close(fd);
    return NULL;
}

/* If no thread can be started, the descriptor waits for the next call's. */
void closer_take(closer *c, int fd)
{
    c->open++;
    pthread_mutex_lock(&c->lock);
    spool_append(&c->queue, &fd, sizeof fd);
    pthread_t thread;
    if (!c->has_thread && pthread_create(&thread, NULL, close_all, c) == 0) {
        c->has_thread = true;
        pthread_detach(thread);
    }
    pthread_mutex_unlock(&c->lock);
}

void closer_take_socket(closer *c, int fd)
{
    int unread;
    if (shutdown(fd, SHUT_RDWR) == 0 && ioctl(fd, FIONREAD, &unread) == 0 && unread == 0)
        close(fd);
    else
        closer_take(c, fd);
}
