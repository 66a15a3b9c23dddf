#include "client/cli/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Named fields, printed as a JSON object or as one aligned line each. */
typedef struct record {
    bool json;
    int indent, fields;
} record;

enum { VALUE_COLUMN = 28, INDENT = 2 };

static void print_string(const record *r, const char *text)
{
    const char *quote = r->json ? "\"" : "";
    fputs(quote, stdout);
    for (const unsigned char *p = (const unsigned char *)text; *p; p++) {
        bool plain = *p >= ' ' && *p <= '~' && *p != '"' && *p != '\\';
        printf(plain ? "%c" : "\\u%04x", *p);
    }
    fputs(quote, stdout);
}

static void print_key(record *r, const char *key)
{
    if (r->json) {
        fputs(r->fields++ ? ", " : "", stdout);
        print_string(r, key);
        fputs(": ", stdout);
        return;
    }
    printf("%s%*s", r->fields++ || r->indent ? "\n" : "", r->indent, "");
    print_string(r, key);
}

static void start_field(record *r, const char *key)
{
    print_key(r, key);
    int gap = VALUE_COLUMN - r->indent - (int)strlen(key);
    if (!r->json)
        printf("%*s", gap > 0 ? gap : 1, "");
}

static record record_open(bool json, int indent)
{
    fputs(json ? "{" : "", stdout);
    return (record){json, indent, 0};
}

static void record_close(const record *r)
{
    fputs(r->json ? "}" : "", stdout);
}

static void add_text(record *r, const char *key, const char *text)
{
    start_field(r, key);
    print_string(r, text);
}

static void add_number(record *r, const char *key, int64_t number)
{
    start_field(r, key);
    printf("%" PRId64, number);
}

static void add_bytes(record *r, const char *key, int64_t bytes)
{
    add_number(r, key, bytes);
    if (!r->json && bytes >= 1 << 20)
        printf(" (%" PRId64 " MiB)", bytes >> 20);
}

static void add_extent(record *r, const char *key, const int64_t extent[3])
{
    start_field(r, key);
    printf(r->json ? "[%" PRId64 ", %" PRId64 ", %" PRId64 "]"
                   : "%" PRId64 " x %" PRId64 " x %" PRId64,
           extent[0], extent[1], extent[2]);
}

/* JSON has the same keys for every device. The text leaves out those that a CPU does not have. */
static void print_device(int number, const eigmux_device_info *device, bool json)
{
    char capability[48];
    snprintf(capability, sizeof capability, "%" PRId64 ".%" PRId64, device->compute_major,
             device->compute_minor);
    record r = record_open(json, 0);
    add_number(&r, "device", number);
    add_text(&r, "name", device->name);
    if (json || device->compute_major > 0) {
        add_text(&r, "compute_capability", capability);
        add_number(&r, "multiprocessors", device->multiprocessors);
        add_number(&r, "threads_per_multiprocessor", device->threads_per_multiprocessor);
        add_number(&r, "threads_per_block", device->threads_per_block);
        add_extent(&r, "max_grid", device->max_grid);
        add_extent(&r, "max_block", device->max_block);
    } else {
        add_number(&r, "cores", device->multiprocessors);
    }
    add_bytes(&r, "total_bytes", device->total_bytes);
    add_bytes(&r, "free_bytes", device->free_bytes);
    add_number(&r, "busy_ns", device->busy_ns);
    add_number(&r, "jobs_done", device->jobs_done);
    add_number(&r, "jobs_running", device->jobs_running);
    add_number(&r, "jobs_queued", device->jobs_queued);
    record_close(&r);
}

void report_devices(const snapshot *s, bool json)
{
    fputs(json ? "[" : "", stdout);
    for (int k = 0; k < s->status.devices; k++) {
        if (k > 0)
            fputs(json ? ", " : "\n\n", stdout);
        print_device(k, &s->devices[k], json);
    }
    puts(json ? "]" : "");
}

static void add_routes(record *r, const eigmux_status_info *status)
{
    print_key(r, "routes");
    record routes = record_open(r->json, INDENT);
    for (int64_t k = 0; k < status->route_count; k++)
        add_number(&routes, status->routes[k].name, status->routes[k].jobs);
    record_close(&routes);
}

void report_status(const eigmux_status_info *status, bool json)
{
    record r = record_open(json, 0);
    add_text(&r, "version", status->version);
    add_text(&r, "backend", status->backend);
    add_number(&r, "pid", status->pid);
    add_number(&r, "epoch", status->epoch);
    add_number(&r, "uptime_seconds", status->uptime_seconds);
    add_number(&r, "restarts", status->restarts);
    add_number(&r, "devices", status->devices);
    add_number(&r, "connections", status->connections);
    add_number(&r, "jobs_done", status->jobs_done);
    add_number(&r, "jobs_failed", status->jobs_failed);
    add_number(&r, "jobs_running", status->jobs_running);
    add_number(&r, "jobs_queued", status->jobs_queued);
    add_number(&r, "latency_ns", status->latency_ns);
    add_bytes(&r, "region_bytes", status->region_bytes);
    add_bytes(&r, "buffer_bytes", status->buffer_bytes);
    add_bytes(&r, "workspace_bytes", status->workspace_bytes);
    add_routes(&r, status);
    record_close(&r);
    putchar('\n');
}
