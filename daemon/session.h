/* A session owns regions and buffers. The connections of one user that give the same token in
 * `hello` share one, and it ends with the last of them. */
#ifndef DAEMON_SESSION_H
#define DAEMON_SESSION_H

#include "daemon/memory.h"

typedef struct session session;

typedef struct session_table {
    /* Handles count up from the random epoch, so one from before a restart names nothing. */
    int64_t epoch, issued;
    int64_t last_id;
    TAILQ_HEAD(, session) all; /* by id */
} session_table;

/* A session of its own, if `token` is absent. Returns NULL if memory is short. */
session *session_join(session_table *table, uid_t uid, pid_t pid, span token);
void session_leave(session *s);
/* The session keeps all but the counts of jobs. */
eigmux_client_info *session_info(session *s);
/* The first for NULL, and NULL after the last. */
session *session_next(session_table *table, session *s);

/* Gives `r` its handle. The session takes over the caller's reference, unless this fails. */
int session_add(session *s, resource *r, fault *f);
int session_find(session *s, place kind_wanted, int64_t handle, resource **found, fault *f);
int session_remove(session *s, place kind_wanted, int64_t handle, fault *f);

#endif
