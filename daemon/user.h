/* What one uid holds in the serving process. A user is never forgotten, so leaving and coming
 * back sheds no debt of lane time. */
#ifndef DAEMON_USER_H
#define DAEMON_USER_H

#include "daemon/closer.h"
#include "daemon/engine.h"

typedef struct user {
    uid_t uid;
    quota quotas[LIMIT_DEVICE];
    closer closer;
    SLIST_ENTRY(user) in_table;
    struct stake {
        share share;
        quota buffers;
    } stakes[]; /* one for each pool */
} user;

typedef struct user_table {
    engine *engine;
    const size_t *chosen; /* for each limit; 0: its default */
    SLIST_HEAD(, user) all;
} user_table;

/* Adds one that is new. Returns NULL if memory is short. */
user *user_find(user_table *table, uid_t uid);
/* The shares of a new connection, one for each pool, to be freed; NULL if memory is short. */
share *user_new_shares(const user_table *table, user *u);
/* Fails while the user has too many descriptors in the daemon to be read from. */
int user_check_descriptors(const user *u, fault *f);

#endif
