/* A socket to the daemon, and the requests that await their replies on it. One thread at a time.
 * Deadlines are on the clock of vigil_now, and INFINITY is none. */
#ifndef CLIENT_LINK_H
#define CLIENT_LINK_H

#include "client/dial.h"
#include "proto/message.h"
#include "proto/vigil.h"

#include <sys/queue.h>

/* The socket broke, and the link is closed. Callers retry; users never see it. */
enum { LINK_EDOWN = -3000 };

typedef struct exchange {
    void *result; /* the struct that schema.h names */
    /* Optional. Called with `fault` set, while the result's spans are good. */
    void (*on_reply)(struct exchange *self);
    void (*on_progress)(void *context, const char *stage, int percent); /* optional */
    void *context;
    fault fault; /* LINK_EDOWN if the link broke first */
    bool pending;
    bool not_begun; /* the link closed, and the daemon said that the request never ran */
    int64_t id;
    method method;
    TAILQ_ENTRY(exchange) in_link;
} exchange;

/* All zeros is a closed one. */
typedef struct wire_link {
    bool is_open;
    int fd;
    struct sockaddr_un address;
    greeting greeting;
    inbox in;
    spool out; /* what a deadline left unsent; it goes while the link is next in use */
    vigil vigil;
    double silence; /* seconds spent waiting since the daemon last sent or took a byte */
    bool dismissed; /* the daemon has said that it begins nothing more */
    int64_t last_id;
    TAILQ_HEAD(, exchange) pending;
} wire_link;

/* Connects and says hello. Every link of a process joins the same session. */
int link_open(wire_link *l, const char *path, double deadline, fault *f);
/* With a job pending, it waits until the daemon has let go of the connection's jobs. So does a
 * link that breaks. Like every wait here, that ends if the daemon is frozen, which gives each
 * request EIGMUX_ENODAEMON. */
void link_close(wire_link *l);
/* Closes it once every request has its answer, or leaves it open if the deadline comes first. */
int link_retire(wire_link *l, double deadline, fault *f);

/* After a failure the daemon will not get the whole request. A deadline fails it only if no byte
 * has gone, and leaves the link open. `fd` is -1 unless one goes with the request. Replies to
 * other requests may be handled meanwhile. */
int link_send(wire_link *l, exchange *x, const request *r, int fd, double deadline, fault *f);
/* Never waits. For a notification, or a request whose reply, or failure, does not matter. */
void link_post(wire_link *l, const request *r);
/* Fails only if the deadline comes while `x` is still pending. */
int link_await(wire_link *l, exchange *x, double deadline, fault *f);
/* Its reply will be ignored. */
void link_forget(wire_link *l, exchange *x);
/* Sends and awaits, for a result that has no spans. */
int link_call(wire_link *l, const request *r, void *result, double deadline, fault *f);

#endif
