#include "daemon/connection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void drop_descriptors(connection *c)
{
    while (c->descriptor_count > 0) {
        const int fd = connection_take_descriptor(c);
        if (fd >= 0)
            close(fd);
    }
}

static void free_if_unused(connection *c)
{
    if (c->off_loop && c->ticket_count == 0) {
        close(c->fd);
        free(c);
    }
}

static void on_closed(uv_handle_t *handle)
{
    connection *c = handle->data;
    inbox_free(&c->in);
    spool_free(&c->out);
    c->off_loop = true;
    free_if_unused(c);
}

/* Returns the connection, unless it has closed. */
static connection *ticket_close(ticket *t)
{
    connection *c = t->connection;
    LIST_REMOVE(t, in_connection);
    c->ticket_count--;
    c->ticket_bytes -= t->bytes;
    if (!c->closed)
        return c;
    free_if_unused(c);
    return NULL;
}

void connection_close(connection *c)
{
    if (c->closed)
        return;
    c->closed = true;
    for (ticket *t = LIST_FIRST(&c->tickets), *next; t; t = next) {
        next = LIST_NEXT(t, in_connection);
        if (t->cancel)
            t->cancel(t);
    }
    drop_descriptors(c);
    c->handlers->on_close(c);
    uv_close((uv_handle_t *)&c->poll, on_closed);
}

int connection_take_descriptor(connection *c)
{
    if (c->descriptor_count == 0)
        return -1;
    const int fd = c->descriptors[0];
    c->descriptors[0] = c->descriptors[1];
    c->descriptor_count--;
    return fd;
}

/* One read brings the descriptors of at most one write. Several, or some that the kernel had to
 * drop, are remembered as -1, so that their `attach` is refused and takes no later one's. */
static void keep_descriptors(connection *c, const struct msghdr *header)
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    const bool rights = control && control->cmsg_type == SCM_RIGHTS;
    const size_t count = rights ? (control->cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
    const bool truncated = header->msg_flags & MSG_CTRUNC;
    const bool room = c->descriptor_count < (int)COUNT_OF(c->descriptors);
    int kept = -1;
    for (size_t i = 0; i < count; i++) {
        int fd;
        memcpy(&fd, CMSG_DATA(control) + i * sizeof fd, sizeof fd);
        if (count == 1 && !truncated && room)
            kept = fd;
        else
            close(fd);
    }
    if ((count > 0 || truncated) && room)
        c->descriptors[c->descriptor_count++] = kept;
}

/* Returns whether the connection is still good. */
static bool receive(connection *c)
{
    struct iovec room;
    room.iov_base = inbox_reserve(&c->in, &room.iov_len);
    if (!room.iov_base)
        return false;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr header = {.msg_iov = &room,
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    const ssize_t size = recvmsg(c->fd, &header, MSG_CMSG_CLOEXEC);
    if (size <= 0)
        return size < 0 && (errno == EAGAIN || errno == EINTR);
    inbox_commit(&c->in, (size_t)size);
    keep_descriptors(c, &header);
    return true;
}

/* Returns whether the connection is still good. */
static bool transmit(connection *c)
{
    while (!c->out.failed && spool_size(&c->out) > 0) {
        const ssize_t size = send(c->fd, spool_data(&c->out), spool_size(&c->out), MSG_NOSIGNAL);
        if (size < 0)
            return errno == EAGAIN || errno == EINTR;
        spool_consume(&c->out, (size_t)size);
    }
    return !c->out.failed;
}

static bool wants_input(const connection *c)
{
    return !c->closed && !c->draining && c->ticket_count < CONNECTION_REQUESTS &&
           c->ticket_bytes + spool_size(&c->out) < CONNECTION_BYTES;
}

/* Returns false if there was no whole message. */
static bool handle_next(connection *c)
{
    message m;
    bool found = false;
    fault f;
    int code = inbox_next(&c->in, &m, &found, &f);
    if (code == 0 && found && m.kind == MESSAGE_REPLY)
        code = FAIL(&f, EIGMUX_EPROTOCOL, "the daemon takes requests, not replies");
    if (code != 0) {
        message_write_error(&c->out, UNSET, &f, NULL);
        c->draining = true;
    } else if (found) {
        c->handlers->on_message(c, &m);
    }
    if (inbox_is_empty(&c->in))
        drop_descriptors(c);
    return code == 0 && found;
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    connection *c = poll->data;
    if (status < 0 || (events & UV_READABLE ? !receive(c) : events & UV_DISCONNECT))
        connection_close(c);
    else
        connection_flush(c);
}

/* Sending may lift the back-pressure, and handling gives more to send, so the two alternate. */
void connection_flush(connection *c)
{
    if (c->pumping || c->closed)
        return;
    c->pumping = true;
    bool good = transmit(c);
    while (good && wants_input(c) && handle_next(c))
        good = transmit(c);
    good = good && transmit(c);
    c->pumping = false;

    const bool sending = spool_size(&c->out) > 0;
    const int events =
        UV_DISCONNECT | (wants_input(c) ? UV_READABLE : 0) | (sending ? UV_WRITABLE : 0);
    if (!good || (c->draining && !sending && c->ticket_count == 0))
        connection_close(c);
    else if (!c->closed && events != c->events)
        uv_poll_start(&c->poll, c->events = events, on_poll);
}

connection *connection_open(uv_loop_t *loop, int fd, const connection_handlers *handlers)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    connection *c = calloc(1, sizeof *c);
    if (!c || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        uv_poll_init(loop, &c->poll, fd) != 0) {
        free(c);
        close(fd);
        return NULL;
    }
    c->poll.data = c;
    c->fd = fd;
    c->uid = peer.uid;
    c->handlers = handlers;
    uv_poll_start(&c->poll, c->events = UV_READABLE | UV_DISCONNECT, on_poll);
    return c;
}

void connection_drain(connection *c)
{
    c->draining = true;
    connection_flush(c);
}

/* A client that is not reading needs no more of these. */
void connection_notify(connection *c, const request *notification)
{
    if (!(c->events & UV_WRITABLE))
        message_write_request(&c->out, UNSET, notification);
}

void ticket_open(ticket *t, connection *c, int64_t id, method of, size_t bytes)
{
    *t = (ticket){.connection = c, .id = id, .method = of, .bytes = bytes};
    LIST_INSERT_HEAD(&c->tickets, t, in_connection);
    c->ticket_count++;
    c->ticket_bytes += bytes;
}

void ticket_answer(ticket *t, const void *result)
{
    connection *c = ticket_close(t);
    if (c) {
        message_write_result(&c->out, t->id, t->method, result);
        connection_flush(c);
    }
}

void ticket_refuse(ticket *t, const fault *f, const char *route)
{
    connection *c = ticket_close(t);
    if (c) {
        message_write_error(&c->out, t->id, f, route);
        connection_flush(c);
    }
}
