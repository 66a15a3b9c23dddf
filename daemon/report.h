/* What the service tells of itself and its clients. */
#ifndef DAEMON_REPORT_H
#define DAEMON_REPORT_H

#include "daemon/service.h"

eigmux_status_info report_status(service *s);
/* The first clients past the id `after` that the user may see. */
void report_clients(service *s, uid_t uid, int64_t after, client_list *list);

#endif
