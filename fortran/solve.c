/* Eigenproblems on views: checks their shapes, and hands them to libeigmux. */
#include "fortran/calls.h"
#include "fortran/failure.h"
#include "fortran/operand.h"

#include <stdlib.h>
#include <string.h>

struct solve_job {
    operand a, b, w, vectors, factor, info, found;
    int64_t *counts; /* what libeigmux makes of `found`, which may have narrower integers */
    eigmux_problem problem;
    eigmux_job *submitted;
};

static int64_t members_of(const view *a)
{
    return a->rank == 3 ? a->extent[2] : 1;
}

static int real_type_of(int type)
{
    if (type == EIGMUX_COMPLEX128)
        return EIGMUX_FLOAT64;
    return type == EIGMUX_COMPLEX64 ? EIGMUX_FLOAT32 : type;
}

static int check_matrix(const view *a)
{
    TRY(view_check(a, "a"));
    int real = real_type_of(a->type);
    if ((real == EIGMUX_FLOAT64 || real == EIGMUX_FLOAT32) && (a->rank == 2 || a->rank == 3) &&
        a->extent[0] == a->extent[1])
        return 0;
    return failure_raise(EIGMUX_EINVAL,
                         "a is %s, but must be real or complex with shape [n, n] or [n, n, count]",
                         view_describe(a).text);
}

static int check_one_for_each_member(const view *array, const char *name, int type, int64_t count)
{
    if (array->place == VIEW_DEVICE)
        return failure_raise(EIGMUX_EINVAL, "%s must be on the host", name);
    view model = view_packed(type, array->rank == 0 && count == 1 ? 0 : 1, &count);
    return view_check_like(array, name, &model);
}

static bool has_range(const solve_request *request, char capital)
{
    return request->range == capital || request->range == capital - 'A' + 'a';
}

static int check_range(const solve_request *request)
{
    if (has_range(request, 'V') && (request->il != 0 || request->iu != 0))
        return failure_raise(EIGMUX_EINVAL, "give either il and iu, or vl and vu, but not both");
    if (has_range(request, 'V') && request->found.place == VIEW_ABSENT)
        return failure_raise(EIGMUX_EINVAL, "a range by value needs found, to say how many it has");
    return 0;
}

/* The part of an output, along `axis`, that the range fills. Indices that make no range are left
 * for libeigmux to refuse. */
static view wanted_part(const solve_request *request, const view *output, int axis, view *model)
{
    const int64_t il = request->il, iu = request->iu;
    view part = *output;
    if (!has_range(request, 'I'))
        return part;
    model->extent[axis] = 1 <= il && il <= iu && iu <= request->a.extent[0] ? iu - il + 1 : 0;
    if (part.rank == model->rank && part.extent[axis] > model->extent[axis])
        part.extent[axis] = model->extent[axis];
    return part;
}

static int open_output(operand *self, const solve_request *request, const view *output,
                       const char *name, operand_layout layout)
{
    const view *a = &request->a;
    const bool is_values = layout == OPERAND_VECTORS;
    view model = is_values ? view_packed(real_type_of(a->type), a->rank - 1, a->extent + 1) : *a;
    view part = wanted_part(request, output, is_values ? 0 : 1, &model);
    TRY(view_check_like(&part, name, &model));
    return operand_open(self, &part, name, layout);
}

static int check_request(const solve_request *request)
{
    const view *a = &request->a;
    if (a->place == VIEW_ABSENT || request->w.place == VIEW_ABSENT)
        return failure_raise(EIGMUX_EINVAL, "a problem needs both a and w");
    /* libeigmux would take 0 for the default. */
    if (request->itype == 0)
        return failure_raise(-1, "itype is 0, but must be 1, 2 or 3");
    TRY(check_matrix(a));
    TRY(check_range(request));
    TRY(view_check_like(&request->b, "b", a));
    TRY(view_check_like(&request->factor, "factor", a));
    TRY(check_one_for_each_member(&request->info, "info", EIGMUX_INT32, members_of(a)));
    const int found_type = request->found.type == VIEW_INT64 ? VIEW_INT64 : EIGMUX_INT32;
    return check_one_for_each_member(&request->found, "found", found_type, members_of(a));
}

static int open_operands(solve_job *job, const solve_request *request)
{
    TRY(open_output(&job->w, request, &request->w, "w", OPERAND_VECTORS));
    TRY(open_output(&job->vectors, request, &request->vectors, "vectors", OPERAND_MATRICES));
    TRY(operand_open(&job->a, &request->a, "a", OPERAND_MATRICES));
    TRY(operand_open(&job->b, &request->b, "b", OPERAND_MATRICES));
    return operand_open(&job->factor, &request->factor, "factor", OPERAND_MATRICES);
}

/* These come first, so that even a refused request leaves its status in `info`, and 0 in `found`.
 */
static int open_cleared(operand *self, const view *array, const char *name, bool is_of_its_type)
{
    if (array->place != VIEW_HOST || !array->host || !is_of_its_type || view_elements(array) <= 0)
        return 0;
    TRY(operand_open(self, array, name, OPERAND_PACKED));
    memset(self->array.host, 0, view_bytes(array));
    return 0;
}

static int open_reports(solve_job *job, const solve_request *request)
{
    const view *info = &request->info, *found = &request->found;
    TRY(open_cleared(&job->info, info, "info", info->type == EIGMUX_INT32));
    TRY(open_cleared(&job->found, found, "found",
                     found->type == EIGMUX_INT32 || found->type == VIEW_INT64));
    if (!job->found.array.host)
        return 0;
    job->counts = calloc(view_elements(found), sizeof *job->counts);
    return job->counts ? 0 : failure_raise(EIGMUX_ENOMEM, "no memory for found");
}

static void close_found(solve_job *job)
{
    for (int64_t k = 0; job->counts && k < view_elements(&job->found.original); k++) {
        if (job->found.original.type == VIEW_INT64)
            ((int64_t *)job->found.array.host)[k] = job->counts[k];
        else
            ((int32_t *)job->found.array.host)[k] = (int32_t)job->counts[k];
    }
    free(job->counts);
    operand_close_output(&job->found);
}

/* `job` starts as zeros, and needs `finish` whatever this returns. */
static int prepare(solve_job *job, const solve_request *request, const watcher *w)
{
    TRY(open_reports(job, request));
    TRY(check_request(request));
    TRY(open_operands(job, request));
    job->problem = (eigmux_problem){
        .size = sizeof job->problem,
        .type = request->a.type,
        .itype = request->itype,
        .uplo = request->uplo,
        .range = request->range,
        .device = EIGMUX_ON_DEVICE(request->device),
        .n = request->a.extent[0],
        .count = request->a.rank == 3 ? members_of(&request->a) : 0,
        .a = job->a.array,
        .b = job->b.array,
        .w = job->w.array,
        .vectors = job->vectors.array,
        .factor = job->factor.array,
        .il = request->il,
        .iu = request->iu,
        .vl = request->vl,
        .vu = request->vu,
        .deadline = request->deadline,
        .info = job->info.array.host,
        .found = job->counts,
        .on_progress = w->on_progress,
        .context = w->context,
    };
    return 0;
}

/* An empty batch is not sent, since libeigmux takes a count of 0 for one problem. */
static bool has_members(const solve_job *job)
{
    return members_of(&job->a.original) > 0;
}

static int finish(solve_job *job, int status)
{
    if (job->info.array.host)
        failure_spread(status, job->info.array.host, view_elements(&job->info.original));
    operand_close_input(&job->a);
    operand_close_input(&job->b);
    operand_close_output(&job->w);
    operand_close_output(&job->vectors);
    operand_close_output(&job->factor);
    operand_close_output(&job->info);
    close_found(job);
    return status;
}

int solve_now(eigmux *mux, const solve_request *request, const watcher *w)
{
    solve_job job = {0};
    int status = prepare(&job, request, w);
    if (status == 0 && has_members(&job))
        status = eigmux_solve(mux, &job.problem);
    return finish(&job, status);
}

int solve_submit(eigmux *mux, const solve_request *request, const watcher *w, solve_job **out)
{
    solve_job *job = *out = calloc(1, sizeof *job);
    if (!job)
        return failure_raise(EIGMUX_ENOMEM, "no memory for a job");
    int status = prepare(job, request, w);
    if (status == 0 && has_members(job))
        status = eigmux_submit(mux, &job->problem, &job->submitted);
    if (status != 0) {
        finish(job, status);
        free(job);
        *out = NULL;
    }
    return status;
}

int solve_wait(solve_job *job)
{
    if (!job)
        return failure_raise(EIGMUX_EINVAL, "the job was not submitted, or was already waited for");
    int status = finish(job, has_members(job) ? eigmux_wait(job->submitted) : 0);
    free(job);
    return status;
}
