#include "daemon/report.h"

#include <stdlib.h>
#include <unistd.h>

eigmux_status_info report_status(const job_desk *desk)
{
    eigmux_status_info status = *desk->status;
    status.region_bytes = (int64_t)desk->memory->region_bytes;
    status.buffer_bytes = (int64_t)desk->memory->buffer_bytes;
    status.jobs_queued = desk->delayed_count;
    for (int i = 0; i < desk->engine->pool_count; i++) {
        eigmux_device_info load;
        pool_report(&desk->engine->pools[i], &load);
        status.jobs_queued += load.jobs_queued;
        status.jobs_running += load.jobs_running;
        status.workspace_bytes += (int64_t)desk->engine->pools[i].device.workspace_bytes;
    }
    return status;
}

static int compare_ids(const void *left, const void *right)
{
    const int64_t a = ((const eigmux_client_info *)left)->id;
    const int64_t b = ((const eigmux_client_info *)right)->id;
    return (a > b) - (a < b);
}

static void count_jobs(const connection *c, client_list *list)
{
    eigmux_client_info *client = bsearch(session_info(c->session), list->clients,
                                         (size_t)list->count, sizeof *client, compare_ids);
    for (ticket *t = LIST_FIRST(&c->tickets); client && t; t = LIST_NEXT(t, in_connection))
        if (method_is_job(t->method))
            ++*(job_is_queued(t) ? &client->jobs_queued : &client->jobs_running);
}

void report_clients(session_table *sessions, const connection *connections, uid_t uid,
                    int64_t after, client_list *list)
{
    const bool sees_all = uid == 0 || uid == geteuid();
    list->count = 0;
    for (session *each = NULL;
         list->count < WIRE_CLIENTS && (each = session_next(sessions, each));) {
        const eigmux_client_info *client = session_info(each);
        if (client->id > after && (sees_all || client->uid == uid))
            list->clients[list->count++] = *client;
    }
    for (const connection *c = connections; c; c = LIST_NEXT(c, in_owner))
        if (c->session && !c->closed)
            count_jobs(c, list);
}
