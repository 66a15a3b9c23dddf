/* Runs the rows that the command line selects. See docs/benchmarks.md. */
#include <err.h>
#include <getopt.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "client/eigmux.h"
#include "tests/bench/contenders.h"
#include "tests/bench/crowd/mps.h"
#include "tests/bench/crowd/scenes.h"
#include "tests/bench/failure.h"
#include "tests/bench/rows.h"
#include "tests/bench/run.h"
#include "tests/bench/service.h"
#include "tests/bench/stored.h"
#include "tests/bench/sweep/sweep.h"
#include "tests/support/pencil.h"
#include "tests/support/route.h"

enum { EXIT_USAGE = 2 };

static const char USAGE[] =
    "usage: bench [--sweep] [--quick | --brief] [--list] [--seed N] [--tsv FILE] [REGEX]\n";

static uint64_t parse_seed(const char *text)
{
    char *end;
    uint64_t seed = strtoull(text, &end, 10);
    if (end == text || *end)
        errx(EXIT_USAGE, "the seed '%s' is not a number", text);
    return seed;
}

static FILE *create_file(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        err(EXIT_USAGE, "cannot write %s", path);
    return file;
}

static void compile_filter(regex_t *filter, const char *pattern)
{
    char cause[128];
    int error = regcomp(filter, pattern, REG_EXTENDED | REG_NOSUB);
    if (error) {
        regerror(error, filter, cause, sizeof cause);
        errx(EXIT_USAGE, "the filter '%s' is not a regular expression: %s", pattern, cause);
    }
}

static _Noreturn void exit_with_usage(int status)
{
    fputs(USAGE, status ? stderr : stdout);
    exit(status);
}

static void parse_arguments(run *r, int argc, char **argv)
{
    static const struct option options[] = {
        {"quick", no_argument, NULL, 'q'},      {"list", no_argument, NULL, 'l'},
        {"seed", required_argument, NULL, 's'}, {"tsv", required_argument, NULL, 't'},
        {"brief", no_argument, NULL, 'b'},      {"sweep", no_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},       {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        if (option == 'q')
            r->pace = PACE_QUICK;
        else if (option == 'b')
            r->pace = r->pace == PACE_QUICK ? PACE_QUICK : PACE_BRIEF;
        else if (option == 'w')
            r->is_sweep = true;
        else if (option == 'l')
            r->only_list = true;
        else if (option == 's')
            r->seed = parse_seed(optarg);
        else if (option == 't')
            r->table.tsv = create_file(optarg);
        else
            exit_with_usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    if (argc - optind > 1)
        exit_with_usage(EXIT_USAGE);
    compile_filter(&r->filter, optind < argc ? argv[optind] : "");
}

/* A GPU that is present but unusable is an error, not a reason to leave its rows out. */
static void begin_table(run *r)
{
    char gpu[512];
    r->has_gpu = gpu_describe && access("/dev/nvidiactl", F_OK) == 0;
    if (!r->has_gpu)
        snprintf(gpu, sizeof gpu, "%s", gpu_describe ? "none" : "none: built without CUDA");
    else if (!gpu_describe(gpu, sizeof gpu))
        errx(EXIT_FAILURE, "the GPU is unusable:\n%s", failure_causes());
    r->table.name_width = r->is_sweep ? 76 : 48;
    report_begin(&r->table, gpu, r->seed);
}

/* Depends on the seed and the size alone, so that a filter changes no row's input. */
static workload_input draw_input(const size *shape, uint64_t seed)
{
    uint64_t state = seed + shape->n;
    size_t n = shape->n;
    if (shape->drawn_up_to)
        n += random_bits(&state) % (shape->drawn_up_to - shape->n + 1);
    return (workload_input){.type = shape->type,
                            .n = n,
                            .count = shape->count,
                            .pencil = shape->pencil,
                            .seed = random_bits(&state)};
}

static void name_row(char *name, size_t bytes, const group *g, const size *shape, size_t n,
                     const comparison *pair)
{
    char input[64];
    if (shape->pencil)
        snprintf(input, sizeof input, "%s", shape->pencil);
    else if (shape->count)
        snprintf(input, sizeof input, "%dx%zu", shape->count, n);
    else
        snprintf(input, sizeof input, "%s%zu", shape->drawn_up_to ? "drawn-" : "", n);
    snprintf(name, bytes, "%s/%s/%s/%s", g->backend, g->operation->routines[shape->type], input,
             pair->name);
}

/* Of the selected daemon. */
static const char *route_of(const group *g, const workload *work)
{
    if (g->route)
        return g->route;
    eigmux_device_info gpu = {.size = sizeof gpu};
    served(eigmux_device(NULL, 0, &gpu));
    return route_on_gpu(g->backend, &gpu, work->type, (int64_t)work->n, task_is_whole(&work->task));
}

static double target_of(const comparison *pair, const measurement *result)
{
    const double peer = result->peer.median;
    return pair->slack > 0 ? peer / (peer / pair->target + pair->slack) : pair->target;
}

static measurement measure_pair(const comparison *pair, const setting *where)
{
    lineup sides = {.ours = *pair->ours, .gap = pair->gap};
    if (pair->peer)
        sides.peers[sides.peer_count++] = *pair->peer;
    return measure(&sides, where->work, where->route, where->pace);
}

/* `*work` is made for the first row that needs it, and shared by the others of its size. */
static void run_row(run *r, const char *name, const group *g, const comparison *pair,
                    const workload_input *input, workload **work)
{
    measurement result = {0};
    failure_clear();
    if (!*work)
        *work = g->operation->create(input);
    if (*work && service_select(g->backend)) {
        const setting where = {g->backend, route_of(g, *work), input, *work, r->pace, pair->peer};
        result = pair->scene ? scene_measure(pair->scene, &where) : measure_pair(pair, &where);
    }
    report_row(&r->table, name, pair->peer ? pair->peer->name : "-",
               g->has_targets ? target_of(pair, &result) : 0, &result);
}

/* Returns how many rows the filter selected. */
static int run_size(run *r, const group *g, const size *shape)
{
    workload_input input = draw_input(shape, r->seed);
    workload *work = NULL;
    int selected = 0;
    for (const comparison *pair = g->comparisons; pair->name; pair++) {
        char name[128];
        name_row(name, sizeof name, g, shape, input.n, pair);
        if (input.n < pair->smallest_n || (pair->largest_n && input.n > pair->largest_n) ||
            !run_selects(r, name))
            continue;
        selected++;
        if (r->only_list)
            puts(name);
        else if (!r->has_gpu && strcmp(g->backend, "cpu") != 0)
            r->table.without_gpu++;
        else if (pair->scene && pair->scene->needs_root && geteuid() != 0)
            r->table.without_root++;
        else if (pair->scene && pair->scene->needs_mps && !mps_is_installed())
            r->table.without_mps++;
        else if (!pair->scene && pair->peer && !pair->peer->method)
            r->table.without_peer++;
        else if (shape->pencil && !pencil_is_stored(shape->pencil))
            r->table.without_pencil++;
        else
            run_row(r, name, g, pair, &input, &work);
    }
    if (work)
        work->destroy(work);
    return selected;
}

static int run_groups(run *r)
{
    int selected = 0;
    for (const group *g = GROUPS; g->backend; g++) {
        for (const size *shape = g->sizes; shape->n; shape++)
            if (shape->is_quick || r->pace != PACE_QUICK)
                selected += run_size(r, g, shape);
        mps_stop();
    }
    return selected;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], CLIENT_OPTION) == 0)
        return client_main();
    run r = {.seed = (uint64_t)time(NULL)};
    parse_arguments(&r, argc, argv);
    if (!r.only_list)
        begin_table(&r);
    int selected = r.is_sweep ? sweep_run(&r) : run_groups(&r);
    if (!r.only_list)
        report_end(&r.table);
    service_stop_all();
    regfree(&r.filter);

    if (r.table.tsv && (ferror(r.table.tsv) || fclose(r.table.tsv) != 0))
        errx(EXIT_FAILURE, "the TSV file could not be written in full");
    if (selected == 0)
        errx(EXIT_USAGE, "no row matches the filter; --list shows them all");
    return r.table.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
