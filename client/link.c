#include "client/link.h"

#include "client/descriptor.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <time.h>

/* A daemon accepts nobody until it is warm. One that takes longer than this is given up on. */
enum { PATIENCE_SECONDS = 120 };
/* The silence that the daemon allows is waited out in so many pauses. */
enum { PAUSES = 16 };
/* With so many requests pending the daemon has work while we wake, so polling gains nothing. */
enum { PIPELINE_DEPTH = 4 };
/* A daemon that solves on the CPU needs the cores, so only its tiniest jobs are polled for. */
static const double CPU_POLL_SECONDS = 60e-6;

static pthread_once_t token_once = PTHREAD_ONCE_INIT;
static unsigned char token[WIRE_SESSION_BYTES];
static bool has_token;

static void draw_token(void)
{
    has_token = getentropy(token, sizeof token) == 0;
}

static void in_child(void)
{
    token_once = (pthread_once_t)PTHREAD_ONCE_INIT;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, in_child);
}

void link_forget(wire_link *l, exchange *x)
{
    TAILQ_REMOVE(&l->pending, x, in_link);
    x->pending = false;
}

static int went_down(fault *f)
{
    return FAIL(f, LINK_EDOWN, "the connection to the daemon was lost");
}

static bool has_job(const wire_link *l)
{
    const exchange *x = TAILQ_FIRST(&l->pending);
    while (x && !method_is_job(x->method))
        x = TAILQ_NEXT(x, in_link);
    return x != NULL;
}

/* Returns false at the deadline. It may return early. No pause counts for more than was asked,
 * so a process that was stopped does not blame the daemon for that time. */
static bool pause_for(wire_link *l, double deadline)
{
    const double before = vigil_now();
    const double longest = l->greeting.silence > 0 ? l->greeting.silence / PAUSES : INFINITY;
    const double left = MIN(deadline - before, MIN(longest, 3600.0));
    if (left <= 0)
        return false;
    const time_t seconds = (time_t)left;
    const struct timespec limit = {seconds, (long)((left - (double)seconds) * 1e9)};
    struct pollfd watched = {.fd = l->fd,
                             .events = spool_size(&l->out) ? POLLIN | POLLOUT : POLLIN};
    if (ppoll(&watched, 1, &limit, NULL) > 0)
        l->silence = 0;
    else
        l->silence += MIN(vigil_now(), before + left) - before;
    return true;
}

static int check_alive(const wire_link *l, fault *f)
{
    if (!(l->greeting.silence > 0) || l->silence < l->greeting.silence)
        return 0;
    return FAIL(f, EIGMUX_ENODAEMON,
                "the daemon on %s is frozen: it has been silent for %g seconds",
                l->address.sun_path, l->greeting.silence);
}

/* The daemon closes its end only when none of the connection's jobs is running. */
static int hang_up(wire_link *l, fault *f)
{
    char unread[4096];
    shutdown(l->fd, SHUT_WR);
    spool_free(&l->out);
    for (ssize_t size = 1; size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));) {
        TRY(check_alive(l, f));
        pause_for(l, INFINITY);
        size = recv(l->fd, unread, sizeof unread, MSG_DONTWAIT);
    }
    return 0;
}

/* Closes the link, and gives `cause` to every request on it. */
static int fail(wire_link *l, const fault *cause)
{
    if (l->is_open) {
        fault frozen;
        const fault *given = has_job(l) && hang_up(l, &frozen) != 0 ? &frozen : cause;
        for (exchange *x; (x = TAILQ_FIRST(&l->pending));) {
            link_forget(l, x);
            x->fault = *given;
            x->not_begun = l->dismissed;
        }
        descriptor_close(l->fd);
        inbox_free(&l->in);
        spool_free(&l->out);
        l->is_open = false;
    }
    return cause->code;
}

void link_close(wire_link *l)
{
    fault f;
    went_down(&f);
    fail(l, &f);
}

static exchange *find_pending(const wire_link *l, int64_t id)
{
    exchange *x = TAILQ_FIRST(&l->pending);
    while (x && x->id != id)
        x = TAILQ_NEXT(x, in_link);
    return x;
}

/* One that we do not understand is ignored. */
static void take_note(wire_link *l, const message *m)
{
    request r;
    fault ignored;
    if (message_request(m, &r, &ignored) != 0)
        return;
    l->dismissed |= r.method == METHOD_CLOSING;
    const exchange *x = r.method == METHOD_PROGRESS ? find_pending(l, r.id) : NULL;
    if (x && x->on_progress)
        x->on_progress(x->context, r.stage, (int)MAX(MIN(r.percent, 100), 0));
}

static int deliver(wire_link *l, const message *m, fault *f)
{
    if (m->kind != MESSAGE_REPLY) {
        take_note(l, m);
        return 0;
    }
    if (m->id == UNSET) {
        TRY(message_result(m, METHOD_FREE, NULL, f));
        return FAIL(f, EIGMUX_EPROTOCOL, "the daemon sent a reply to no request");
    }
    exchange *x = find_pending(l, m->id);
    if (x) {
        link_forget(l, x);
        x->fault.code = message_result(m, x->method, x->result, &x->fault);
        if (x->on_reply)
            x->on_reply(x);
    }
    return 0;
}

/* Handles what has arrived, without waiting. */
static int receive(wire_link *l, fault *f)
{
    size_t room;
    char *to = inbox_reserve(&l->in, &room);
    if (!to)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory while reading a reply");
    const ssize_t size = recv(l->fd, to, room, MSG_DONTWAIT);
    if (size <= 0)
        return size < 0 && (errno == EAGAIN || errno == EINTR) ? check_alive(l, f) : went_down(f);
    l->silence = 0;
    inbox_commit(&l->in, (size_t)size);
    for (;;) {
        message m;
        bool found;
        TRY(inbox_next(&l->in, &m, &found, f));
        if (!found)
            return 0;
        TRY(deliver(l, &m, f));
    }
}

static ssize_t send_some(const wire_link *l, int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct iovec data = {spool_data(&l->out), spool_size(&l->out)};
    struct msghdr header = {.msg_iov = &data, .msg_iovlen = 1};
    if (fd >= 0) {
        header.msg_control = control;
        header.msg_controllen = sizeof control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
        *rights = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    }
    return sendmsg(l->fd, &header, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Sends what the socket has room for. */
static int push(wire_link *l, int fd, fault *f)
{
    for (; spool_size(&l->out) > 0; fd = -1) {
        const ssize_t size = send_some(l, fd);
        if (size < 0)
            return errno == EAGAIN || errno == EINTR ? 0 : went_down(f);
        spool_consume(&l->out, (size_t)size);
    }
    return 0;
}

/* Replies that came before the socket broke still count, as does the daemon's reason. */
static int break_off(wire_link *l, fault *cause)
{
    fault f = {0};
    struct pollfd watched = {.fd = l->fd, .events = POLLIN};
    while (cause->code == LINK_EDOWN && poll(&watched, 1, 0) > 0 && receive(l, &f) == 0)
        continue;
    if (f.code == EIGMUX_ELIMIT)
        *cause = f;
    return fail(l, cause);
}

/* Sends until all has gone or the deadline comes. The daemon stops reading from a client that
 * does not read, so replies are taken meanwhile. */
static int transmit(wire_link *l, int fd, double deadline, fault *f)
{
    const size_t whole = spool_size(&l->out);
    do {
        if (push(l, spool_size(&l->out) == whole ? fd : -1, f) != 0)
            break;
        if (spool_size(&l->out) == 0 || !pause_for(l, deadline))
            return 0;
    } while (receive(l, f) == 0);
    return break_off(l, f);
}

static int enqueue(wire_link *l, const request *r, fault *f)
{
    const size_t before = spool_size(&l->out);
    l->last_id = (l->last_id + 1) & UINT32_MAX;
    message_write_request(&l->out, l->last_id, r);
    if (!l->out.failed)
        return 0;
    spool_truncate(&l->out, before);
    return FAIL(f, EIGMUX_ENOMEM, "out of memory while writing a request");
}

static int too_late_to_send(fault *f)
{
    return FAIL(f, EIGMUX_EDEADLINE, "the deadline passed before the request was sent");
}

int link_send(wire_link *l, exchange *x, const request *r, int fd, double deadline, fault *f)
{
    if (!l->is_open)
        return went_down(f);
    TRY(transmit(l, -1, deadline, f));
    if (spool_size(&l->out) > 0)
        return too_late_to_send(f);
    TRY(enqueue(l, r, f));
    const size_t whole = spool_size(&l->out);
    TRY(transmit(l, fd, deadline, f));
    if (spool_size(&l->out) == whole) {
        spool_consume(&l->out, whole);
        return too_late_to_send(f);
    }
    x->id = l->last_id;
    x->method = r->method;
    x->pending = true;
    x->not_begun = false;
    TAILQ_INSERT_TAIL(&l->pending, x, in_link);
    return 0;
}

void link_post(wire_link *l, const request *r)
{
    fault ignored; /* the link's next use finds that it has broken */
    if (l->is_open && enqueue(l, r, &ignored) == 0)
        push(l, -1, &ignored);
}

static bool is_pipelined(const wire_link *l)
{
    const exchange *x = TAILQ_FIRST(&l->pending);
    for (int depth = 1; x && depth < PIPELINE_DEPTH; depth++)
        x = TAILQ_NEXT(x, in_link);
    return x != NULL;
}

int link_await(wire_link *l, exchange *x, double deadline, fault *f)
{
    const bool on_cpu = strcmp(l->greeting.backend, "cpu") == 0;
    const double last_poll = on_cpu ? MIN(deadline, vigil_now() + CPU_POLL_SECONDS) : deadline;
    vigil_begin(&l->vigil);
    for (bool in_time = true; x->pending && in_time;) {
        if (is_pipelined(l) || vigil_now() >= last_poll || !vigil_continue(&l->vigil))
            in_time = pause_for(l, deadline);
        fault cause;
        if (receive(l, &cause) != 0 || push(l, -1, &cause) != 0)
            break_off(l, &cause);
    }
    if (x->pending)
        return FAIL(f, EIGMUX_EDEADLINE, "the deadline passed before the daemon answered");
    return 0;
}

int link_retire(wire_link *l, double deadline, fault *f)
{
    while (l->is_open && !TAILQ_EMPTY(&l->pending))
        TRY(link_await(l, TAILQ_FIRST(&l->pending), deadline, f));
    link_close(l);
    return 0;
}

int link_call(wire_link *l, const request *r, void *result, double deadline, fault *f)
{
    exchange x = {.result = result};
    TRY(link_send(l, &x, r, -1, deadline, f));
    if (link_await(l, &x, deadline, f) != 0) {
        link_forget(l, &x);
        return f->code;
    }
    if (x.fault.code != 0)
        *f = x.fault;
    return x.fault.code;
}

static int greet(wire_link *l, const char *path, double deadline, fault *f)
{
    pthread_once(&token_once, draw_token);
    if (!has_token)
        return FAIL(f, EIGMUX_EUNSUPPORTED, "the system gives no random numbers (getentropy)");
    *l = (wire_link){0};
    TRY(dial(path, deadline, &l->fd, &l->address, f));
    l->is_open = true;
    TAILQ_INIT(&l->pending);

    request hello;
    request_init(&hello, METHOD_HELLO);
    hello.version = WIRE_VERSION;
    hello.session = (span){token, sizeof token};
    return link_call(l, &hello, &l->greeting, deadline, f);
}

int link_open(wire_link *l, const char *path, double deadline, fault *f)
{
    const double patience = vigil_now() + PATIENCE_SECONDS;
    const int code = greet(l, path, MIN(deadline, patience), f);
    if (code != 0)
        link_close(l);
    if (code == EIGMUX_EDEADLINE && patience < deadline)
        return FAIL(f, EIGMUX_ENODAEMON, "the daemon on %s has not answered for %d seconds",
                    l->address.sun_path, PATIENCE_SECONDS);
    return code;
}
