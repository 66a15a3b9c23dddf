/* What each method does, and the state that they share. */
#ifndef DAEMON_SERVICE_H
#define DAEMON_SERVICE_H

#include "daemon/job.h"
#include "daemon/ledger.h"
#include "proto/vigil.h"

typedef struct service {
    uv_loop_t *loop;
    engine engine;
    memory memory;
    session_table sessions;
    user_table users;
    job_desk jobs;
    eigmux_status_info status;
    uint64_t started_ms;
    uv_idle_t polling; /* while it is active, the loop does not sleep */
    _Atomic bool is_polling;
    bool was_busy; /* since the last turn of `polling` */
    vigil vigil;
    double silence; /* after which clients may take us for frozen; 0: never */
    LIST_HEAD(, connection) connections;
} service;

/* Returns once the devices are warm. engine_stop is due in either case. */
int service_start(service *s, uv_loop_t *loop, const options *o, ledger *shared, fault *f);
/* Serves a new client, and takes its `fd`. */
void service_accept(service *s, int fd);

#endif
