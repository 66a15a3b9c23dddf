#include "client/session.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct attachment {
    uint64_t serial;
    int64_t handle;
} attachment;

struct session {
    int64_t epoch;
    struct sockaddr_un address;
    int users;
    wire_link anchor;
    attachment *attached;
    size_t attached_count;
    LIST_ENTRY(session) in_process;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, session) sessions;

/* Another thread may have been changing them, so the child starts afresh and frees nothing. */
static void in_child(void)
{
    static void *volatile inherited UNUSED;
    inherited = LIST_FIRST(&sessions);
    pthread_mutex_init(&lock, NULL);
    LIST_INIT(&sessions);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, in_child);
}

session *session_join(const wire_link *l)
{
    pthread_mutex_lock(&lock);
    session *s = LIST_FIRST(&sessions);
    while (s && s->epoch != l->greeting.epoch)
        s = LIST_NEXT(s, in_process);
    if (!s && (s = calloc(1, sizeof *s))) {
        s->epoch = l->greeting.epoch;
        s->address = l->address;
        LIST_INSERT_HEAD(&sessions, s, in_process);
    }
    if (s)
        s->users++;
    pthread_mutex_unlock(&lock);
    return s;
}

bool session_leave(session *s)
{
    pthread_mutex_lock(&lock);
    if (--s->users == 0) {
        LIST_REMOVE(s, in_process);
        link_close(&s->anchor);
        free(s->attached);
        free(s);
    }
    const bool none = LIST_EMPTY(&sessions);
    pthread_mutex_unlock(&lock);
    return none;
}

static int open_anchor(session *s, double deadline, fault *f)
{
    if (s->anchor.is_open)
        return 0;
    s->attached_count = 0;
    TRY(link_open(&s->anchor, s->address.sun_path, deadline, f));
    if (s->anchor.greeting.epoch == s->epoch)
        return 0;
    link_close(&s->anchor);
    return FAIL(f, LINK_EDOWN, "the daemon was restarted");
}

int session_hold(session *s, fault *f)
{
    pthread_mutex_lock(&lock);
    const int code = open_anchor(s, INFINITY, f);
    s->users += code == 0;
    pthread_mutex_unlock(&lock);
    return code;
}

/* It can fail only if the daemon has gone, which has released everything. */
static void release(session *s, method how, int64_t handle)
{
    request r;
    request_init(&r, how);
    r.handle = handle;
    fault ignored;
    link_call(&s->anchor, &r, -1, NULL, INFINITY, &ignored);
}

void session_free_buffer(session *s, int64_t handle)
{
    pthread_mutex_lock(&lock);
    release(s, METHOD_FREE, handle);
    pthread_mutex_unlock(&lock);
}

static attachment *find(const session *s, uint64_t serial)
{
    for (size_t i = 0; i < s->attached_count; i++)
        if (s->attached[i].serial == serial)
            return &s->attached[i];
    return NULL;
}

/* The deadline does not cover the attach itself, whose handle would be lost. */
static int attach(session *s, uint64_t serial, int fd, double deadline, int64_t *handle, fault *f)
{
    TRY(open_anchor(s, deadline, f));
    const attachment *known = find(s, serial);
    if (known) {
        *handle = known->handle;
        return 0;
    }
    attachment *grown = realloc(s->attached, (s->attached_count + 1) * sizeof *grown);
    if (!grown)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    s->attached = grown;
    request r;
    request_init(&r, METHOD_ATTACH);
    grant granted = {0};
    TRY(link_call(&s->anchor, &r, fd, &granted, INFINITY, f));
    s->attached[s->attached_count++] = (attachment){serial, *handle = granted.handle};
    return 0;
}

int session_attach(session *s, uint64_t serial, int fd, double deadline, int64_t *handle, fault *f)
{
    pthread_mutex_lock(&lock);
    const int code = attach(s, serial, fd, deadline, handle, f);
    pthread_mutex_unlock(&lock);
    return code;
}

void session_detach_all(uint64_t serial)
{
    pthread_mutex_lock(&lock);
    for (session *s = LIST_FIRST(&sessions); s; s = LIST_NEXT(s, in_process)) {
        attachment *known = find(s, serial);
        if (known) {
            release(s, METHOD_DETACH, known->handle);
            *known = s->attached[--s->attached_count];
        }
    }
    pthread_mutex_unlock(&lock);
}
