#include "client/cli/solve.h"

#include "client/cli/choice.h"
#include "client/cli/element.h"
#include "client/cli/memory.h"
#include "client/cli/meter.h"
#include "client/cli/output_file.h"
#include "client/cli/private_daemon.h"
#include "client/cli/residual.h"
#include "client/cli/terminal.h"
#include "proto/scalar.h"
#include "proto/vigil.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return other && stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool has_unit_columns(const matrix *m)
{
    for (int64_t column = 0; column < m->n; column++) {
        double square = 0;
        for (int64_t row = 0; row < m->n; row++) {
            element x = element_get(m->type, m->data, row + column * m->n);
            square += creal(x) * creal(x) + cimag(x) * cimag(x);
        }
        if (fabs(square - 1) > 1e-4)
            return false;
    }
    return true;
}

/* `solve --vectors A B` reads as a flag and two inputs, and would destroy A. Eigenvectors are
 * seldom symmetric, and those of one matrix have length 1. */
static bool holds_an_input(const char *path)
{
    char message[MATRIX_MESSAGE_BYTES];
    matrix m;
    bool is_input = matrix_read(path, &m, message) && !has_unit_columns(&m);
    matrix_free(&m);
    return is_input;
}

static bool plan_vectors(const options *o, output_file *vectors)
{
    if (!o->vectors)
        return true;
    if (is_same_file(o->vectors, o->a) || is_same_file(o->vectors, o->b))
        return fail("%s is an input: give --vectors another file", o->vectors);
    if (!output_file_plan(vectors, o->vectors))
        return false;
    if (!o->b && vectors->replaces && holds_an_input(o->vectors))
        return fail("--vectors would overwrite the symmetric matrix in %s: if that is an input, "
                    "write A B --vectors FILE; if not, remove it first",
                    o->vectors);
    return true;
}

static bool read_matrix(const char *path, matrix *m)
{
    char message[MATRIX_MESSAGE_BYTES];
    bool done = matrix_read(path, m, message);
    if (*message)
        say("%s", message);
    return done;
}

static bool fail_for_memory(int64_t n)
{
    return fail("not enough memory for a problem of order %lld", (long long)n);
}

static bool match_pair(const options *o, matrix *a, matrix *b)
{
    long long n = a->n, other = b->n;
    if (n != other)
        return fail("the sizes differ: %s is %lld x %lld, and %s is %lld x %lld", o->a, n, n, o->b,
                    other, other);
    eigmux_type type = element_type(element_is_complex(a->type) || element_is_complex(b->type),
                                    element_is_single(a->type) && element_is_single(b->type));
    return (matrix_convert(a, type) && matrix_convert(b, type)) || fail_for_memory(n);
}

static bool read_matrices(const options *o, solution *s)
{
    return read_matrix(o->a, &s->a) &&
           (!o->b || (read_matrix(o->b, &s->b) && match_pair(o, &s->a, &s->b)));
}

static bool make_room(const options *o, solution *s, int64_t columns)
{
    bool wants_vectors = o->vectors || !o->no_residual;
    s->values = memory_zeroed((size_t)columns, sizeof(double));
    return (s->values &&
            (!wants_vectors || matrix_alloc(&s->vectors, s->a.type, s->a.n, columns))) ||
           fail_for_memory(s->a.n);
}

static bool pose_problem(const options *o, solution *s, eigmux_problem *problem)
{
    int64_t columns;
    if (!spectrum_count(&o->spectrum, s->a.n, &columns) || !make_room(o, s, columns))
        return false;
    *problem = solution_problem(s);
    problem->device = EIGMUX_ON_DEVICE(o->device);
    spectrum_apply(&o->spectrum, problem);
    return true;
}

static eigmux *connect_or_start(const options *o, private_daemon *daemon)
{
    choice c;
    if (!choice_make(o, &c) || c.mux)
        return c.mux;
    if (*c.reason)
        say("%s", c.reason);
    return private_daemon_start(daemon, o->backend) ? private_daemon_connect(daemon) : NULL;
}

/* A lumped mass matrix is often singular. */
static bool refuse_indefinite(const options *o)
{
    say("%s: %s; B is the second file, such as the mass or overlap matrix", o->b,
        eigmux_last_error());
    if (o->itype <= 1)
        say("if B is singular and A positive definite, swap the files: that gives 1 / lambda");
    return false;
}

static bool solve_on(eigmux *mux, const options *o, eigmux_problem *problem)
{
    meter m;
    meter_start(&m, problem);
    int info = eigmux_solve(mux, problem);
    double time = (vigil_now() - m.began) * 1e3;
    meter_stop(&m);
    if (info > problem->n && o->b)
        return refuse_indefinite(o);
    if (info != 0)
        return fail_in_library();
    say("n = %lld, %s, route %s, time %.3f ms", (long long)problem->n, scalars[problem->type].name,
        *eigmux_last_route() ? eigmux_last_route() : "none", time);
    if (problem->range == 'V')
        say("eigenvalues in (%.15g, %.15g]: %lld", problem->vl, problem->vu,
            (long long)*problem->found);
    return true;
}

static bool solve(const options *o, solution *s)
{
    eigmux_problem problem;
    if (!pose_problem(o, s, &problem))
        return false;
    private_daemon daemon = {0};
    eigmux *mux = connect_or_start(o, &daemon);
    bool solved = mux && solve_on(mux, o, &problem);
    if (mux)
        eigmux_close(mux);
    private_daemon_stop(&daemon);
    return solved;
}

/* The vectors take their name last, so that no failure before that replaces a file. */
static bool write_results(const options *o, const solution *s, output_file *vectors)
{
    if (o->vectors && !output_file_write(vectors, &s->vectors))
        return false;
    write_values(stdout, element_type(false, element_is_single(s->a.type)), s->values,
                 s->vectors.columns);
    return terminal_flush() && output_file_commit(vectors);
}

static void report_residual(solution *s)
{
    residual r;
    if (!residual_consume(s, &r))
        say("not enough memory to work out the residual");
    else if (r.measured < s->vectors.columns)
        say("residual %.2e (of the %lld eigenpairs that a probe of all %lld finds worst)", r.value,
            (long long)r.measured, (long long)s->vectors.columns);
    else
        say("residual %.2e", r.value);
}

bool solve_files(const options *o)
{
    solution s = {.itype = o->itype};
    output_file vectors = {0};
    bool done = plan_vectors(o, &vectors) && read_matrices(o, &s) && solve(o, &s) &&
                write_results(o, &s, &vectors);
    output_file_discard(&vectors);
    if (done && !o->no_residual)
        report_residual(&s);
    solution_free_matrices(&s);
    free(s.values);
    return done;
}
