/* One client's socket: messages and descriptors in, replies out, and back-pressure. */
#ifndef DAEMON_CONNECTION_H
#define DAEMON_CONNECTION_H

#include "daemon/user.h"
#include "proto/message.h"

#include <sys/queue.h>
#include <uv.h>

/* While it has this many requests unanswered, or holds this many bytes for them and for replies
 * that the client has not read, a connection is not read from. */
enum { CONNECTION_REQUESTS = 1024, CONNECTION_BYTES = 64 << 20 };

typedef struct connection connection;

/* A request that awaits its one answer. */
typedef struct ticket {
    connection *connection; /* it may have closed; answering is then harmless */
    int64_t id;
    method method;
    size_t bytes; /* held for it */
    /* Optional: gives the request up if it has not begun, and then refuses it. */
    void (*cancel)(struct ticket *self);
    LIST_ENTRY(ticket) in_connection;
} ticket;

typedef struct connection_handlers {
    /* A request, which is due a ticket, or a notification. */
    void (*on_message)(connection *c, const message *m);
    void (*on_close)(connection *c);
} connection_handlers;

struct connection {
    void *owner;                     /* the handlers' */
    struct session *session;         /* likewise */
    LIST_ENTRY(connection) in_owner; /* it leaves the list when it is freed */
    user *user;
    pid_t pid;
    share *shares; /* one for each pool */
    history history;
    LIST_HEAD(, ticket) tickets;

    const connection_handlers *handlers;
    uv_poll_t poll;
    int fd, events;
    inbox in;
    spool out;
    int descriptors[2], descriptor_count; /* for a message that is part read, and for the next */
    int ticket_count;
    size_t ticket_bytes, spool_bytes; /* which its user is charged */
    bool pumping, draining, dismissing, owes_farewell, closed, off_loop;
};

/* Takes `fd`, also on failure, which returns NULL. A user past a limit is told so. */
connection *connection_open(uv_loop_t *loop, int fd, user_table *users,
                            const connection_handlers *handlers);
/* Reads no more, and drops the requests that have not begun. Once the rest are answered it tells
 * the client so, and closes. */
void connection_dismiss(connection *c);
/* Cancels its tickets. The memory lasts until the loop's next turn. The socket stays open until
 * the last ticket ends, so a client that sees it close knows that none of its jobs still runs. */
void connection_close(connection *c);

/* The descriptor that came with the message in hand, now the caller's; -1 unless exactly one. */
int connection_take_descriptor(connection *c);
/* It may close the connection. One that has closed still gets it, while it has tickets. */
void connection_notify(connection *c, const request *notification);

void ticket_open(ticket *t, connection *c, int64_t id, method of, size_t bytes);
/* `result` is the struct that schema.h names. Either may go on to handle further messages. */
void ticket_answer(ticket *t, const void *result);
void ticket_refuse(ticket *t, const fault *f, const char *route);

#endif
