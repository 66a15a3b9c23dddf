#include "client/cli/metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* An int64_t field of a report. The name's ending gives its type and its unit, as Prometheus's
 * conventions have it: _total is a counter, and _seconds_total counts nanoseconds in the field. */
typedef struct metric {
    const char *name;
    size_t offset;
    const char *help;
} metric;

#define STATUS(field) offsetof(eigmux_status_info, field)
static const metric daemon_metrics[] = {
    {"uptime_seconds", STATUS(uptime_seconds), "Age of the serving process."},
    {"restarts_total", STATUS(restarts), "Serving processes that the daemon has replaced."},
    {"connections", STATUS(connections), "Open connections, the one that asks included."},
    {"jobs_total", STATUS(jobs_done), "Solves and adds that ran to the end."},
    {"failed_jobs_total", STATUS(jobs_failed), "Jobs that ended with an error."},
    {"job_latency_seconds_total", STATUS(latency_ns), "Time from arrival to reply, of all jobs."},
    {"running_jobs", STATUS(jobs_running), "Jobs that are running."},
    {"queued_jobs", STATUS(jobs_queued), "Jobs that are waiting."},
    {"region_bytes", STATUS(region_bytes), "Clients' shared memory."},
    {"buffer_bytes", STATUS(buffer_bytes), "Clients' device buffers."},
    {"workspace_bytes", STATUS(workspace_bytes), "Memory that the daemon keeps for jobs."},
};

#define DEVICE(field) offsetof(eigmux_device_info, field)
static const metric device_metrics[] = {
    {"device_busy_seconds_total", DEVICE(busy_ns), "Time with at least one job running."},
    {"device_jobs_total", DEVICE(jobs_done), "Jobs that ran to the end on the device."},
    {"device_running_jobs", DEVICE(jobs_running), "Jobs that are running on the device."},
    {"device_queued_jobs", DEVICE(jobs_queued), "Jobs that are waiting for the device."},
    {"device_memory_bytes", DEVICE(total_bytes), "The device's memory."},
    {"device_free_bytes", DEVICE(free_bytes), "The part of it that no process uses."},
};

static void describe(const char *name, const char *help)
{
    printf("# HELP eigmux_%s %s\n# TYPE eigmux_%s %s\n", name, help, name,
           strstr(name, "_total") ? "counter" : "gauge");
}

/* One byte that is not UTF-8 would void the whole file, so only ASCII gets through. */
static void print_label(const char *lead, const char *name, const char *text)
{
    printf("%s%s=\"", lead, name);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            putchar('\\');
        putchar(*text >= ' ' && *text <= '~' ? *text : '?');
    }
    putchar('"');
}

static void print_value(const metric *m, const void *report)
{
    const int64_t value = *(const int64_t *)((const char *)report + m->offset), giga = 1000000000;
    if (strstr(m->name, "_seconds_total"))
        printf(" %" PRId64 ".%09" PRId64 "\n", value / giga, value % giga);
    else
        printf(" %" PRId64 "\n", value);
}

static void print_daemon(const eigmux_status_info *status)
{
    describe("info", "The daemon's version and back end.");
    print_label("eigmux_info{", "version", status->version);
    print_label(",", "backend", status->backend);
    puts("} 1");
    for (const metric *m = daemon_metrics; m < daemon_metrics + COUNT_OF(daemon_metrics); m++) {
        describe(m->name, m->help);
        printf("eigmux_%s", m->name);
        print_value(m, status);
    }
    describe("route_jobs_total", "Jobs that ran to the end, by the route that served them.");
    for (int64_t k = 0; k < status->route_count; k++) {
        print_label("eigmux_route_jobs_total{", "route", status->routes[k].name);
        printf("} %" PRId64 "\n", status->routes[k].jobs);
    }
}

static void print_devices(const eigmux_device_info *devices, int64_t count)
{
    for (const metric *m = device_metrics; m < device_metrics + COUNT_OF(device_metrics); m++) {
        describe(m->name, m->help);
        for (int k = 0; k < count; k++) {
            printf("eigmux_%s{device=\"%d\"", m->name, k);
            print_label(",", "name", devices[k].name);
            putchar('}');
            print_value(m, &devices[k]);
        }
    }
}

void metrics_print(const snapshot *s)
{
    describe("up", "Whether the daemon answers.");
    printf("eigmux_up %d\n", s != NULL);
    if (s) {
        print_daemon(&s->status);
        print_devices(s->devices, s->status.devices);
    }
}
