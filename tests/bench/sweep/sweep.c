#include "tests/bench/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/bench/service.h"
#include "tests/bench/stored.h"
#include "tests/bench/sweep/bounds.h"
#include "tests/bench/sweep/summary.h"
#include "tests/support/route.h"

enum { LARGEST_JUDGED_ON_CPU = 256, LARGEST_WITHOUT_GPU = 512, TINY_ADD_BYTES = 128 << 10 };

/* The jobs that `auto` leaves to the CPU, as docs/daemon.md lists them. */
static bool is_tiny(const workload *work, const eigmux_device_info *gpu)
{
    const bool is_complex = SCALARS[work->type].is_complex;
    const size_t halves = work->task.jobz == 'N' ? 3 : 2;
    if (strcmp(route_on_gpu("auto", gpu, work->type, 1, true), "cusolver") == 0)
        return work->n <= (is_complex ? 40 : 64) * halves / 2;
    const size_t largest = (is_complex ? 16 : 20) * halves / 2, n = MAX(work->n, 8);
    return work->count * n * n <= largest * largest;
}

static const char *route_of(const run *r, const sweep_case *c, const workload *work)
{
    const bool is_on_host = c->manner != ON_DEVICE;
    if (c->is_add)
        return !r->has_gpu || (is_on_host && work->arrays[ARRAY_A].bytes <= TINY_ADD_BYTES)
                   ? "add-cpu"
                   : "add-cuda";
    eigmux_device_info gpu = {.size = sizeof gpu};
    served(eigmux_device(NULL, 0, &gpu));
    if (!r->has_gpu || (is_on_host && is_tiny(work, &gpu)))
        return "lapack";
    return route_on_gpu("auto", &gpu, work->type, (int64_t)work->n, task_is_whole(&work->task));
}

/* The GPU's rule needs a well-conditioned B, which a stored pencil may lack. */
static workload *create_workload(const run *r, const sweep_case *c)
{
    workload_input input = c->input;
    input.prefers_gpu = r->has_gpu && !input.pencil && input.n > LARGEST_JUDGED_ON_CPU;
    return c->is_add ? ADD.create(&input) : workload_of_task(&input, c->task);
}

static void run_case(run *r, sweep_case *c)
{
    const lineup sides = case_lineup(c, r->has_gpu);
    failure_clear();
    workload *work = service_select(r->has_gpu ? "auto" : "cpu") ? create_workload(r, c) : NULL;
    if (work && (c->task.range != 'V' || bounds_place(work)))
        c->result = measure(&sides, work, route_of(r, c, work),
                            r->pace == PACE_BRIEF ? PACE_BRIEF : PACE_QUICK);
    if (work)
        work->destroy(work);
    c->has_failed = failure_causes() != NULL;
    report_row(&r->table, c->name, c->result.fastest_peer ? c->result.fastest_peer : "-",
               summary_target(c), &c->result);
}

int sweep_run(run *r)
{
    const double start = seconds_now();
    int count, selected = 0;
    sweep_case *cases = cases_draw(r->seed, r->pace == PACE_QUICK, &count);
    for (sweep_case *c = cases; c < cases + count; c++) {
        if (!run_selects(r, c->name))
            continue;
        selected++;
        if (r->only_list)
            puts(c->name);
        else if (!r->has_gpu && !c->is_add && c->input.n > LARGEST_WITHOUT_GPU)
            r->table.without_gpu++;
        else if (c->input.pencil && !pencil_is_stored(c->input.pencil))
            r->table.without_pencil++;
        else
            run_case(r, c);
    }
    if (r->table.rows) {
        summary_print(cases, count);
        printf("The sweep took %.0f s.\n", seconds_now() - start);
    }
    free(cases);
    return selected;
}
