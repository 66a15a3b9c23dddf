#include "client/session.h"

#include "client/lock.h"

#include <math.h>
#include <stdlib.h>

typedef struct attachment {
    exchange exchange; /* of the attach, which may outlast the call that sent it */
    grant grant;
    uint64_t serial;
    bool unwanted;
    SLIST_ENTRY(attachment) in_session;
} attachment;

struct session {
    int64_t epoch;
    struct sockaddr_un address;
    int users;
    wire_link anchor;
    SLIST_HEAD(, attachment) attached;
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
    lock_take(&lock);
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
    lock_release(&lock);
    return s;
}

static request release_of(method how, int64_t handle)
{
    request r;
    request_init(&r, how);
    r.handle = handle;
    return r;
}

/* Detaches the unwanted regions whose handles have come. Forgets those, the ones that were refused
 * and, once the anchor has closed, all. */
static void sweep(session *s)
{
    for (attachment **at = &SLIST_FIRST(&s->attached), *a; (a = *at);) {
        const bool granted = s->anchor.is_open && a->exchange.fault.code == 0;
        if (a->exchange.pending || (granted && !a->unwanted)) {
            at = &SLIST_NEXT(a, in_session);
            continue;
        }
        if (granted) {
            const request detach = release_of(METHOD_DETACH, a->grant.handle);
            link_post(&s->anchor, &detach);
        }
        *at = SLIST_NEXT(a, in_session);
        free(a);
    }
}

bool session_leave(session *s)
{
    lock_take(&lock);
    if (--s->users == 0) {
        LIST_REMOVE(s, in_process);
        link_close(&s->anchor);
        sweep(s);
        free(s);
    }
    const bool none = LIST_EMPTY(&sessions);
    lock_release(&lock);
    return none;
}

static int open_anchor(session *s, double deadline, fault *f)
{
    sweep(s);
    if (s->anchor.is_open)
        return 0;
    TRY(link_open(&s->anchor, s->address.sun_path, deadline, f));
    if (s->anchor.greeting.epoch == s->epoch)
        return 0;
    link_close(&s->anchor);
    return FAIL(f, LINK_EDOWN, "the daemon was restarted");
}

int session_hold(session *s, fault *f)
{
    lock_take(&lock);
    const int code = open_anchor(s, INFINITY, f);
    s->users += code == 0;
    lock_release(&lock);
    return code;
}

/* It can fail only if the daemon has gone, which has released everything. */
void session_free_buffer(session *s, int64_t handle)
{
    const request r = release_of(METHOD_FREE, handle);
    fault ignored;
    lock_take(&lock);
    link_call(&s->anchor, &r, NULL, INFINITY, &ignored);
    lock_release(&lock);
}

static attachment *find(const session *s, uint64_t serial)
{
    attachment *a = SLIST_FIRST(&s->attached);
    while (a && a->serial != serial)
        a = SLIST_NEXT(a, in_session);
    return a;
}

static int begin_attach(session *s, uint64_t serial, int fd, double deadline, fault *f)
{
    attachment *a = malloc(sizeof *a);
    if (!a)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    *a = (attachment){.exchange.result = &a->grant, .serial = serial};
    request r;
    request_init(&r, METHOD_ATTACH);
    const int code = link_send(&s->anchor, &a->exchange, &r, fd, deadline, f);
    if (code == 0)
        SLIST_INSERT_HEAD(&s->attached, a, in_session);
    else
        free(a);
    return code;
}

static int attach(session *s, uint64_t serial, int fd, double deadline, int64_t *handle, fault *f)
{
    TRY(open_anchor(s, deadline, f));
    if (!find(s, serial))
        TRY(begin_attach(s, serial, fd, deadline, f));
    attachment *a = find(s, serial);
    TRY(link_await(&s->anchor, &a->exchange, deadline, f));
    if (a->exchange.fault.code != 0)
        *f = a->exchange.fault;
    *handle = a->grant.handle;
    return a->exchange.fault.code;
}

int session_attach(session *s, uint64_t serial, int fd, double deadline, int64_t *handle, fault *f)
{
    lock_take(&lock);
    const int code = attach(s, serial, fd, deadline, handle, f);
    lock_release(&lock);
    return code;
}

void session_detach_all(uint64_t serial)
{
    lock_take(&lock);
    for (session *s = LIST_FIRST(&sessions); s; s = LIST_NEXT(s, in_process)) {
        attachment *known = find(s, serial);
        if (known)
            known->unwanted = true;
        sweep(s);
    }
    lock_release(&lock);
}
