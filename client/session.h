/* What this process holds in one serving process: its attached regions, and a link of its own
 * that keeps them and its device buffers alive whichever connections come and go. */
#ifndef CLIENT_SESSION_H
#define CLIENT_SESSION_H

#include "client/link.h"

typedef struct session session;

/* The session that an open link belongs to, with one more user; NULL if memory is short. */
session *session_join(const wire_link *l);
/* Returns whether the process now has no session at all. */
bool session_leave(session *s);

/* Adds a user that outlives the connections: a device buffer. May return LINK_EDOWN. */
int session_hold(session *s, fault *f);
void session_free_buffer(session *s, int64_t handle);

/* The daemon's handle for a region, which is attached at first use. `serial` tells it from every
 * other region that the process has had. May return LINK_EDOWN. After a deadline the attach goes
 * on, and the next call takes it up. */
int session_attach(session *s, uint64_t serial, int fd, double deadline, int64_t *handle, fault *f);
/* Detaches a region from every session, without waiting for the daemon. */
void session_detach_all(uint64_t serial);

#endif
