#include "daemon/connection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The most that one write can carry. Any that did not fit would be closed within recvmsg. */
enum { MOST_DESCRIPTORS = 253 };
/* A part of a message this small is not held against its user's limit. */
enum { SMALL_MESSAGE_BYTES = 32 << 10 };

static void flush(connection *c);

static quota *message_quota(const connection *c)
{
    return &c->user->quotas[LIMIT_MESSAGES];
}

/* Empty spools are kept for speed, but not at the price of a refusal. */
static void charge_spools(connection *c)
{
    quota *q = message_quota(c);
    if (q->used > q->most / 2 && spool_size(&c->in.spool) == 0)
        spool_free(&c->in.spool);
    if (q->used > q->most / 2 && spool_size(&c->out) == 0 && !c->out.failed)
        spool_free(&c->out);
    q->used -= c->spool_bytes;
    c->spool_bytes = c->in.spool.capacity + c->out.capacity;
    q->used += c->spool_bytes;
}

static void drop_descriptors(connection *c)
{
    while (c->descriptor_count > 0) {
        const int fd = connection_take_descriptor(c);
        if (fd >= 0)
            closer_take(&c->user->closer, fd);
    }
}

static void free_if_unused(connection *c)
{
    if (c->off_loop && c->ticket_count == 0) {
        closer_take_socket(&c->user->closer, c->fd);
        spool_free(&c->out);
        charge_spools(c);
        c->user->quotas[LIMIT_CONNECTIONS].used--;
        LIST_REMOVE(c, in_owner);
        free(c->shares);
        free(c);
    }
}

static void on_closed(uv_handle_t *handle)
{
    connection *c = handle->data;
    inbox_free(&c->in);
    charge_spools(c);
    c->off_loop = true;
    free_if_unused(c);
}

/* Returns the connection, unless it takes no answer. */
static connection *ticket_close(ticket *t)
{
    connection *c = t->connection;
    LIST_REMOVE(t, in_connection);
    c->ticket_count--;
    c->ticket_bytes -= t->bytes;
    message_quota(c)->used -= t->bytes;
    if (!c->closed)
        return c->dismissing ? NULL : c;
    free_if_unused(c);
    return NULL;
}

static void cancel_tickets(connection *c)
{
    for (ticket *t = LIST_FIRST(&c->tickets), *next; t; t = next) {
        next = LIST_NEXT(t, in_connection);
        if (t->cancel)
            t->cancel(t);
    }
}

void connection_close(connection *c)
{
    if (c->closed)
        return;
    c->closed = true;
    cancel_tickets(c);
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
    c->user->quotas[LIMIT_DESCRIPTORS].used -= fd >= 0;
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
            closer_take(&c->user->closer, fd);
    }
    c->user->quotas[LIMIT_DESCRIPTORS].used += kept >= 0;
    if ((count > 0 || truncated) && room)
        c->descriptors[c->descriptor_count++] = kept;
}

/* The earlier requests are still answered. */
static void refuse_the_rest(connection *c, const fault *f)
{
    message_write_error(&c->out, UNSET, f, NULL);
    inbox_free(&c->in);
    drop_descriptors(c);
    c->draining = true;
}

/* Waiting would not help, since only the rest of a message frees what its start holds. */
static int check_room_to_read(const connection *c, fault *f)
{
    if (spool_size(&c->in.spool) > SMALL_MESSAGE_BYTES)
        TRY(quota_check(message_quota(c), 0, f));
    return user_check_descriptors(c->user, f);
}

/* Returns whether the connection is still good. */
static bool receive(connection *c)
{
    fault f;
    if (check_room_to_read(c, &f) != 0) {
        refuse_the_rest(c, &f);
        return true;
    }
    struct iovec room;
    room.iov_base = inbox_reserve(&c->in, &room.iov_len);
    if (!room.iov_base)
        return false;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_DESCRIPTORS * sizeof(int))];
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
    const size_t unread = spool_size(&c->out);
    return !c->closed && !c->draining && c->ticket_count < CONNECTION_REQUESTS &&
           c->ticket_bytes + unread < CONNECTION_BYTES &&
           (unread == 0 || quota_has_room(message_quota(c), 0));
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
    if (code != 0)
        refuse_the_rest(c, &f);
    else if (found)
        c->handlers->on_message(c, &m);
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
        flush(c);
}

static void say_farewell(connection *c)
{
    request closing;
    request_init(&closing, METHOD_CLOSING);
    message_write_request(&c->out, UNSET, &closing);
    c->owes_farewell = false;
}

/* Sending may lift the back-pressure, and handling gives more to send, so the two alternate. */
static void flush(connection *c)
{
    if (c->pumping || c->closed)
        return;
    c->pumping = true;
    bool good = transmit(c);
    while (good && wants_input(c) && handle_next(c))
        good = transmit(c);
    if (c->owes_farewell && c->ticket_count == 0)
        say_farewell(c);
    good = good && transmit(c);
    charge_spools(c);
    c->pumping = false;

    const bool sending = spool_size(&c->out) > 0;
    const int events =
        UV_DISCONNECT | (wants_input(c) ? UV_READABLE : 0) | (sending ? UV_WRITABLE : 0);
    if (!good || (c->draining && !sending && c->ticket_count == 0))
        connection_close(c);
    else if (!c->closed && events != c->events)
        uv_poll_start(&c->poll, c->events = events, on_poll);
}

static int admit(const user *u, fault *f)
{
    TRY(quota_check(&u->quotas[LIMIT_CONNECTIONS], 1, f));
    return user_check_descriptors(u, f);
}

static void turn_away(user *u, int fd, const fault *f)
{
    spool out = {0};
    message_write_error(&out, UNSET, f, NULL);
    send(fd, spool_data(&out), spool_size(&out), MSG_NOSIGNAL);
    spool_free(&out);
    closer_take_socket(&u->closer, fd);
}

static int create(uv_loop_t *loop, int fd, share *shares, connection **c, fault *f)
{
    *c = shares ? calloc(1, sizeof **c) : NULL;
    if (*c && uv_poll_init(loop, &(*c)->poll, fd) == 0) {
        (*c)->shares = shares;
        return 0;
    }
    free(*c);
    free(shares);
    return FAIL(f, EIGMUX_ENOMEM, "the daemon is out of memory");
}

connection *connection_open(uv_loop_t *loop, int fd, user_table *users,
                            const connection_handlers *handlers)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    user *u = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0
                  ? user_find(users, peer.uid)
                  : NULL;
    if (!u) {
        close(fd);
        return NULL;
    }
    connection *c;
    fault f;
    if (admit(u, &f) != 0 || create(loop, fd, user_new_shares(users, u), &c, &f) != 0) {
        turn_away(u, fd, &f);
        return NULL;
    }
    u->quotas[LIMIT_CONNECTIONS].used++;
    c->poll.data = c;
    c->fd = fd;
    c->user = u;
    c->pid = peer.pid;
    c->handlers = handlers;
    uv_poll_start(&c->poll, c->events = UV_READABLE | UV_DISCONNECT, on_poll);
    return c;
}

void connection_dismiss(connection *c)
{
    if (c->closed)
        return;
    c->draining = c->dismissing = c->owes_farewell = true;
    cancel_tickets(c);
    c->dismissing = false;
    flush(c);
}

/* A client that is not reading needs no more of these. */
void connection_notify(connection *c, const request *notification)
{
    if (spool_size(&c->out) == 0)
        message_write_request(&c->out, UNSET, notification);
    if (c->closed)
        transmit(c);
    else
        flush(c);
}

void ticket_open(ticket *t, connection *c, int64_t id, method of, size_t bytes)
{
    *t = (ticket){.connection = c, .id = id, .method = of, .bytes = bytes};
    LIST_INSERT_HEAD(&c->tickets, t, in_connection);
    c->ticket_count++;
    c->ticket_bytes += bytes;
    message_quota(c)->used += bytes;
}

void ticket_answer(ticket *t, const void *result)
{
    connection *c = ticket_close(t);
    if (c) {
        message_write_result(&c->out, t->id, t->method, result);
        flush(c);
    }
}

void ticket_refuse(ticket *t, const fault *f, const char *route)
{
    connection *c = ticket_close(t);
    if (c) {
        message_write_error(&c->out, t->id, f, route);
        flush(c);
    }
}
