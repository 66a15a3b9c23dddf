#include "client/cli/view.h"

#include "client/cli/account.h"
#include "client/cli/figure.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

typedef struct period {
    const snapshot *before, *now;
    double seconds; /* NaN where there is no `before` */
} period;

typedef struct tally {
    int64_t jobs, latency_ns;
} tally;

typedef struct pace {
    double rate, latency;
} pace;

typedef struct client_row {
    const eigmux_client_info *client;
    pace pace;
} client_row;

/* A list gets its title, a row, and a line for the rest. */
enum { LEAST_LIST_LINES = 3 };

static const column device_columns[] = {
    {"DEV", 3, 0, false, 0},     {"NAME", 21, 6, true, 27},  {"LOAD", 17, 1, false, 0},
    {"MEMORY", 13, 2, false, 0}, {"JOBS/S", 7, 4, false, 0}, {"RUN", 4, 5, false, 0},
    {"QUEUE", 5, 3, false, 0},
};

static const column client_columns[] = {
    {"PID", 7, 0, false, 0},    {"USER", 8, 6, true, 12},    {"COMMAND", 15, 1, true, 0},
    {"JOBS/S", 6, 2, false, 0}, {"LATENCY", 8, 3, false, 0}, {"RUN", 4, 5, false, 0},
    {"QUEUE", 5, 4, false, 0},  {"DONE", 5, 8, false, 0},    {"FAILED", 6, 9, false, 0},
    {"MEMORY", 6, 7, false, 0},
};

/* A job may outlast the period. The latency is then the mean of all so far. */
static pace pace_between(tally before, tally now, double seconds)
{
    tally recent = {now.jobs - before.jobs, now.latency_ns - before.latency_ns};
    tally basis = recent.jobs > 0 ? recent : now;
    return (pace){(double)recent.jobs / seconds,
                  basis.jobs > 0 ? (double)basis.latency_ns / (double)basis.jobs * 1e-9 : NAN};
}

/* The jobs in hand are the devices' own: the status counted them a moment earlier, and would
 * contradict the table. */
static void draw_summary(page *p, const period *t)
{
    const eigmux_status_info *s = &t->now->status, *old = &t->before->status;
    pace all = pace_between((tally){old->jobs_done, old->latency_ns},
                            (tally){s->jobs_done, s->latency_ns}, t->seconds);
    long long running = 0, queued = 0;
    for (int k = 0; k < s->devices; k++) {
        running += t->now->devices[k].jobs_running;
        queued += t->now->devices[k].jobs_queued;
    }
    page_phrases(p, (cell[]){cell_of("eigmuxd %s (%s)", s->version, s->backend),
                             cell_of("up %s", figure_age(s->uptime_seconds).text),
                             cell_of("restarts %lld", (long long)s->restarts),
                             cell_of("connections %lld", (long long)s->connections - 1),
                             cell_of("%s", p->is_screen ? "q quits" : ""),
                             {""}});
    page_phrases(p, (cell[]){cell_of("jobs/s %s", figure_rate(all.rate).text),
                             cell_of("latency %s", figure_latency(all.latency).text),
                             cell_of("running %lld", running),
                             cell_of("queued %lld", queued),
                             cell_of("done %s", figure_count((double)s->jobs_done).text),
                             cell_of("failed %s", figure_count((double)s->jobs_failed).text),
                             {""}});
    page_phrases(p,
                 (cell[]){cell_of("shared memory %s", figure_bytes((double)s->region_bytes).text),
                          cell_of("buffers %s", figure_bytes((double)s->buffer_bytes).text),
                          cell_of("workspaces %s", figure_bytes((double)s->workspace_bytes).text),
                          {""}});
}

/* How many of a list's rows to draw in so many lines, which may have to hold "and N more" too. */
static int64_t rows_within(int64_t count, int lines)
{
    return count <= lines ? count : MAX(lines - 1, 0);
}

static void draw_rest(page *p, int64_t rest)
{
    if (rest > 0)
        page_line(p, "and %lld more", (long long)rest);
}

static void draw_device(page *p, const table *columns, const period *t, int number)
{
    const eigmux_device_info *d = &t->now->devices[number];
    const eigmux_device_info *old = isnan(t->seconds) ? d : &t->before->devices[number];
    page_row(p, columns,
             (cell[]){cell_of("%d", number), cell_of("%.60s", d->name),
                      figure_load((double)(d->busy_ns - old->busy_ns) * 1e-9 / t->seconds),
                      cell_of("%s/%s", figure_bytes((double)(d->total_bytes - d->free_bytes)).text,
                              figure_bytes((double)d->total_bytes).text),
                      figure_rate((double)(d->jobs_done - old->jobs_done) / t->seconds),
                      figure_count((double)d->jobs_running), figure_count((double)d->jobs_queued)});
}

static void draw_devices(page *p, const period *t)
{
    table columns = page_table(p, device_columns, COUNT_OF(device_columns));
    int64_t count = t->now->status.devices;
    int64_t shown = rows_within(count, MAX(p->height - LEAST_LIST_LINES - 1, 2));
    for (int k = 0; k < shown; k++)
        draw_device(p, &columns, t, k);
    draw_rest(p, count - shown);
}

static int by_id(const void *a, const void *b)
{
    int64_t one = ((const eigmux_client_info *)a)->id, other = ((const eigmux_client_info *)b)->id;
    return (one > other) - (one < other);
}

/* One that was not there before has done all of its jobs since. */
static client_row row_of(const period *t, const eigmux_client_info *c)
{
    const snapshot *before = t->before;
    const eigmux_client_info *old =
        before->clients ? bsearch(c, before->clients, before->client_count, sizeof *c, by_id)
                        : NULL;
    return (client_row){c, pace_between(old ? (tally){old->jobs_done, old->latency_ns} : (tally){0},
                                        (tally){c->jobs_done, c->latency_ns}, t->seconds)};
}

/* A job that outlasts the period has no rate, but it is what holds the device. */
static int activity(const client_row *row)
{
    if (row->pace.rate > 0)
        return 1;
    return row->client->jobs_running > 0 ? 2 : row->client->jobs_queued > 0;
}

static int by_activity(const void *a, const void *b)
{
    const client_row *one = a, *other = b;
    int order = activity(other) - activity(one);
    order =
        order ? order : (one->pace.rate < other->pace.rate) - (one->pace.rate > other->pace.rate);
    return order ? order : by_id(one->client, other->client);
}

/* The name may hold any byte, a line end too. */
static cell process_name(int64_t pid)
{
    cell name = {""};
    FILE *file = fopen(cell_of("/proc/%lld/comm", (long long)pid).text, "re");
    size_t size = file ? fread(name.text, 1, sizeof name.text, file) : 0;
    if (file)
        fclose(file);
    if (size == 0)
        return cell_of("-");
    name.text[size - 1] = '\0';
    return name;
}

static void draw_client(page *p, const table *columns, const client_row *row, bool knows_pids)
{
    const eigmux_client_info *c = row->client;
    page_row(p, columns,
             (cell[]){cell_of("%lld", (long long)c->pid),
                      cell_of("%s", account_of_user((uid_t)c->uid).name),
                      knows_pids ? process_name(c->pid) : cell_of("-"), figure_rate(row->pace.rate),
                      figure_latency(row->pace.latency), figure_count((double)c->jobs_running),
                      figure_count((double)c->jobs_queued), figure_count((double)c->jobs_done),
                      figure_count((double)c->jobs_failed),
                      figure_bytes((double)(c->region_bytes + c->buffer_bytes))});
}

/* The daemon's pids mean something here only if it knows this process by the same one. */
static void draw_clients(page *p, const period *t, client_row *rows)
{
    int64_t count = 0, hidden = t->now->status.connections;
    bool knows_pids = false;
    for (size_t k = 0; k < t->now->client_count; k++) {
        const eigmux_client_info *c = &t->now->clients[k];
        hidden -= c->connections;
        knows_pids |= c->pid == getpid();
        if (c->pid != getpid())
            rows[count++] = row_of(t, c);
    }
    qsort(rows, (size_t)count, sizeof *rows, by_activity);
    table columns = page_table(p, client_columns, COUNT_OF(client_columns));
    bool has_footer = hidden > 0 && p->height > LEAST_LIST_LINES;
    int64_t shown = rows_within(count, p->height - has_footer);
    for (int64_t k = 0; k < shown; k++)
        draw_client(p, &columns, &rows[k], knows_pids);
    draw_rest(p, count - shown);
    if (has_footer)
        page_line(p, "not shown: %lld connection%s of other users", (long long)hidden,
                  hidden == 1 ? "" : "s");
}

void view_draw(page *p, const snapshot *before, const snapshot *now, const char *warning)
{
    static const snapshot nothing;
    period t = {before, now, now->time - before->time};
    if (!before->devices || before->status.epoch != now->status.epoch ||
        before->status.devices != now->status.devices)
        t = (period){&nothing, now, NAN};
    bool is_roomy = p->height > 12;
    if (*warning)
        page_line(p, "%s", warning);
    if (!now->devices)
        return;
    draw_summary(p, &t);
    if (is_roomy)
        page_line(p, " ");
    draw_devices(p, &t);
    if (is_roomy)
        page_line(p, " ");
    client_row *rows = calloc(now->client_count + 1, sizeof *rows);
    if (rows)
        draw_clients(p, &t, rows);
    else
        page_line(p, "not enough memory for the list of clients");
    free(rows);
}
