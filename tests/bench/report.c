#include "tests/bench/report.h"

#include <inttypes.h>

#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/support/cores.h"

#define COLUMNS "%-*s %-8s %9s  %-15s %9s %8s %7s  %s\n"

typedef struct cell {
    char text[24];
} cell;

static void print_cpu(void)
{
    char line[512], model[128] = "unknown";
    FILE *info = fopen("/proc/cpuinfo", "r");
    if (info) {
        while (fgets(line, sizeof line, info) && sscanf(line, "model name : %127[^\n]", model) != 1)
            continue;
        fclose(info);
    }
    printf("CPU:    %s, %d cores\n", model, cores_count());
}

void report_begin(report *table, const char *gpu, uint64_t seed)
{
    char lapack[256];
    lapack_describe(lapack, sizeof lapack);
    printf("eigmux: %s, seed %" PRIu64 "\nGPU:    %s\n", EIGMUX_VERSION, seed, gpu);
    print_cpu();
    printf("LAPACK: %s\n\n", lapack);
    printf("Times are medians. A ratio is the peer's time over ours, and a target is its least.\n");
    printf(COLUMNS, table->name_width, "row", "route", "ours", "peer", "time", "ratio", "target",
           "met");
    fflush(stdout);
    if (table->tsv)
        fputs("row\troute\tpeer\tratio\ttarget\tmet\tours_calls\tours_q1\tours_median\tours_q3\t"
              "peer_calls\tpeer_q1\tpeer_median\tpeer_q3\n",
              table->tsv);
}

/* At least three digits, and "-" for 0, which stands for no figure. */
static cell figure(double value, const char *suffix)
{
    cell shown = {"-"};
    int decimals = value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0;
    if (value > 0)
        snprintf(shown.text, sizeof shown.text, "%.*f%s", decimals, value, suffix);
    return shown;
}

static cell duration(double seconds)
{
    if (seconds < 1e-3)
        return figure(seconds * 1e6, " us");
    return seconds < 1 ? figure(seconds * 1e3, " ms") : figure(seconds, " s");
}

static cell amount(unit u, double value)
{
    if (u == UNIT_SHARE)
        return figure(100 * value, " %");
    return u == UNIT_RATE && value > 0 ? figure(1 / value, "/s") : duration(value);
}

double report_ratio(const measurement *result)
{
    double ours = result->ours.median, peer = result->peer.median;
    if (!result->ours.calls)
        return 0;
    return result->unit == UNIT_SHARE && ours < peer ? ours / peer : peer / ours;
}

static const char *judge(report *table, double ratio, double target)
{
    table->rows++;
    table->targets += target > 0;
    if (failure_causes()) {
        table->failed++;
        return "FAILED";
    }
    if (target == 0)
        return "-";
    table->met += ratio >= target;
    return ratio >= target ? "yes" : "NO";
}

static void write_timing(FILE *tsv, const timing *t)
{
    fprintf(tsv, "\t%d\t%.6g\t%.6g\t%.6g", t->calls, t->lower_quartile, t->median,
            t->upper_quartile);
}

void report_row(report *table, const char *name, const char *peer, double target,
                const measurement *result)
{
    double ratio = report_ratio(result);
    const char *route = result->route[0] ? result->route : "-";
    const char *verdict = judge(table, ratio, target);
    printf(COLUMNS, table->name_width, name, route, amount(result->unit, result->ours.median).text,
           peer, amount(result->unit, result->peer.median).text, figure(ratio, "").text,
           figure(target, "").text, verdict);
    if (failure_causes())
        fputs(failure_causes(), stdout);
    if (table->tsv) {
        fprintf(table->tsv, "%s\t%s\t%s\t%.6g\t%.6g\t%s", name, route, peer, ratio, target,
                verdict);
        write_timing(table->tsv, &result->ours);
        write_timing(table->tsv, &result->peer);
        fputc('\n', table->tsv);
    }
    fflush(NULL);
}

void report_end(const report *table)
{
    printf("\nRows: %d. Failed: %d. Targets met: %d of %d.\n", table->rows, table->failed,
           table->met, table->targets);
    if (table->without_gpu)
        printf("Rows left out for want of a GPU (all but cpu/, or large ones in the sweep): %d.\n",
               table->without_gpu);
    if (table->without_peer)
        printf("Rows left out for want of their peer in this cuSOLVER: %d.\n", table->without_peer);
    if (table->without_mps)
        printf("Rows left out for want of nvidia-cuda-mps-control: %d.\n", table->without_mps);
    if (table->without_root)
        printf("Rows left out for want of root, to be two users: %d.\n", table->without_root);
    if (table->without_pencil)
        printf("Rows left out for want of their pencil in $EIGMUX_TEST_MATRICES: %d.\n",
               table->without_pencil);
}
