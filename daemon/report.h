/* What the service tells of itself and its clients. */
#ifndef DAEMON_REPORT_H
#define DAEMON_REPORT_H

#include "daemon/job.h"
#include "daemon/session.h"

/* The counts that the desk keeps, with the jobs and the memory now in hand. */
eigmux_status_info report_status(const job_desk *desk);
/* The first clients past the id `after` that the user may see. `connections` is the first of all.
 */
void report_clients(session_table *sessions, const connection *connections, uid_t uid,
                    int64_t after, client_list *list);

#endif
