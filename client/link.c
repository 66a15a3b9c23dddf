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

/* Closes the link, and gives `cause` to every request on it. */
static int fail(wire_link *l, const fault *cause)
{
    if (l->is_open) {
        for (exchange *x; (x = TAILQ_FIRST(&l->pending));) {
            link_forget(l, x);
            x->fault = *cause;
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

static int deliver(wire_link *l, const message *m, fault *f)
{
    if (m->kind != MESSAGE_REPLY)
        return 0;
    if (m->id == UNSET) {
        TRY(message_result(m, METHOD_FREE, NULL, f));
        return FAIL(f, EIGMUX_EPROTOCOL, "the daemon sent a reply to no request");
    }
    exchange *x = TAILQ_FIRST(&l->pending);
    while (x && x->id != m->id)
        x = TAILQ_NEXT(x, in_link);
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
        return size < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : went_down(f);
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

/* Returns false at the deadline. It may return early. */
static bool pause_for(const wire_link *l, short events, double deadline)
{
    const double left = MIN(deadline - vigil_now(), 3600.0);
    if (left <= 0)
        return false;
    const time_t seconds = (time_t)left;
    const struct timespec limit = {seconds, (long)((left - (double)seconds) * 1e9)};
    struct pollfd watched = {.fd = l->fd, .events = events};
    ppoll(&watched, 1, isinf(deadline) ? NULL : &limit, NULL);
    return true;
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

/* The daemon stops reading from a client that does not read, so replies are taken meanwhile. */
static int transmit(wire_link *l, int fd, double deadline, fault *f)
{
    if (l->out.failed)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory while writing a request");
    while (spool_size(&l->out) > 0) {
        const ssize_t size = send_some(l, fd);
        if (size >= 0) {
            spool_consume(&l->out, (size_t)size);
            fd = -1;
            continue;
        }
        if (errno != EAGAIN && errno != EINTR)
            return went_down(f);
        if (!pause_for(l, POLLIN | POLLOUT, deadline))
            return FAIL(f, EIGMUX_EDEADLINE, "the deadline passed before the request was sent");
        TRY(receive(l, f));
    }
    return 0;
}

/* Replies that came before the socket broke still count. */
static void salvage(wire_link *l)
{
    fault f;
    struct pollfd watched = {.fd = l->fd, .events = POLLIN};
    while (poll(&watched, 1, 0) > 0 && receive(l, &f) == 0)
        continue;
}

int link_send(wire_link *l, exchange *x, const request *r, int fd, double deadline, fault *f)
{
    if (!l->is_open)
        return went_down(f);
    const int64_t id = l->last_id = (l->last_id + 1) & UINT32_MAX;
    message_write_request(&l->out, id, r);
    const int code = transmit(l, fd, deadline, f);
    if (code != 0) {
        salvage(l);
        link_close(l);
    } else if (x) {
        x->id = id;
        x->method = r->method;
        x->pending = true;
        TAILQ_INSERT_TAIL(&l->pending, x, in_link);
    }
    return code;
}

bool link_await(wire_link *l, exchange *x, double deadline)
{
    vigil_begin(&l->vigil);
    for (bool in_time = true; x->pending && in_time;) {
        if (!vigil_continue(&l->vigil))
            in_time = pause_for(l, POLLIN, deadline);
        fault f;
        if (receive(l, &f) != 0)
            fail(l, &f);
    }
    return !x->pending;
}

int link_call(wire_link *l, const request *r, int fd, void *result, double deadline, fault *f)
{
    exchange x = {.result = result};
    TRY(link_send(l, &x, r, fd, deadline, f));
    if (!link_await(l, &x, deadline)) {
        link_forget(l, &x);
        return FAIL(f, EIGMUX_EDEADLINE, "the deadline passed before the daemon answered");
    }
    if (x.fault.code != 0)
        *f = x.fault;
    return x.fault.code;
}

int link_open(wire_link *l, const char *path, double deadline, fault *f)
{
    pthread_once(&token_once, draw_token);
    if (!has_token)
        return FAIL(f, EIGMUX_EUNSUPPORTED, "the system gives no random numbers (getentropy)");
    *l = (wire_link){0};
    TRY(dial(path, &l->fd, &l->address, f));
    l->is_open = true;
    TAILQ_INIT(&l->pending);

    request hello;
    request_init(&hello, METHOD_HELLO);
    hello.version = WIRE_VERSION;
    hello.session = (span){token, sizeof token};
    const double patience = vigil_now() + DIAL_PATIENCE_SECONDS;
    const int code = link_call(l, &hello, -1, &l->greeting, MIN(deadline, patience), f);
    if (code != 0)
        link_close(l);
    if (code == EIGMUX_EDEADLINE && patience < deadline)
        return FAIL(f, EIGMUX_ENODAEMON, "the daemon on %s has not answered for %d seconds",
                    l->address.sun_path, DIAL_PATIENCE_SECONDS);
    return code;
}
