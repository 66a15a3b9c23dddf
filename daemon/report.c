#include "daemon/report.h"

#include <stdlib.h>

eigmux_status_info report_status(service *s)
{
    eigmux_status_info status = s->status;
    status.uptime_seconds = (int64_t)(uv_now(s->loop) - s->started_ms) / 1000;
    status.region_bytes = (int64_t)s->memory.region_bytes;
    status.buffer_bytes = (int64_t)s->memory.buffer_bytes;
    status.jobs_queued = s->jobs.delayed_count;
    for (int i = 0; i < s->engine.pool_count; i++) {
        eigmux_device_info load;
        pool_report(&s->engine.pools[i], &load);
        status.jobs_queued += load.jobs_queued;
        status.jobs_running += load.jobs_running;
        status.workspace_bytes += (int64_t)s->engine.pools[i].device.workspace_bytes;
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

void report_clients(service *s, uid_t uid, int64_t after, client_list *list)
{
    const bool sees_all = uid == 0 || uid == s->jobs.owner;
    list->count = 0;
    for (session *each = NULL;
         list->count < WIRE_CLIENTS && (each = session_next(&s->sessions, each));) {
        const eigmux_client_info *client = session_info(each);
        if (client->id > after && (sees_all || client->uid == uid))
            list->clients[list->count++] = *client;
    }
    for (const connection *c = LIST_FIRST(&s->connections); c; c = LIST_NEXT(c, in_owner))
        if (c->session && !c->closed)
            count_jobs(c, list);
}
