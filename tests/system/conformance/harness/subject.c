#include "tests/system/conformance/harness/subject.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

subject subject_of(const char *name, pencil p)
{
    const findings none = {.lapack = {NAN, NAN}, .lapack_factor = NAN};
    return (subject){name, p, none, none};
}

void subject_free(subject *s)
{
    pencil_free(&s->pencil);
    solution_free(&s->lower.last);
    solution_free(&s->upper.last);
}

static findings *findings_for(subject *s, const call *c)
{
    return call_is_upper(c) ? &s->upper : &s->lower;
}

/* Needed only for figures of 30 ε or more, since smaller ones pass whatever LAPACK gets. */
static void ask_lapack(const pencil *p, char uplo, findings *f)
{
    if (f->asked_lapack)
        return;
    solution s = reference_solve(p, 'V', uplo);
    if (s.info == 0)
        f->lapack = accuracy_measure(p, s.w, s.vectors, p->n);
    if (s.info == 0 && p->b)
        f->lapack_factor = accuracy_of_factor(p, uplo, s.factor, p->n);
    f->asked_lapack = true;
    solution_free(&s);
}

/* Makes *kept a copy of `data`, and returns whether that changed it. */
static bool keep(void **kept, const void *data, size_t bytes)
{
    if (*kept && memcmp(*kept, data, bytes) == 0)
        return false;
    free(*kept);
    *kept = duplicate(data, bytes);
    return true;
}

static void judge_vectors(const pencil *p, char uplo, findings *f, const solution *ours)
{
    bool new_values = keep(&f->last.w, ours->w, pencil_values_bytes(p));
    bool new_vectors = keep(&f->last.vectors, ours->vectors, pencil_matrix_bytes(p));
    if (new_values || new_vectors)
        f->ours = accuracy_measure(p, ours->w, ours->vectors, p->n);
    if (!accuracy_matches(p, f->ours, f->lapack))
        ask_lapack(p, uplo, f);
    double epsilon = SCALARS[p->type].epsilon;
    expect(accuracy_matches(p, f->ours, f->lapack),
           "residual %.3g eps (LAPACK %.3g), orthogonality %.3g eps (LAPACK %.3g)",
           f->ours.residual / epsilon, f->lapack.residual / epsilon,
           f->ours.orthogonality / epsilon, f->lapack.orthogonality / epsilon);
}

static void judge_values(const pencil *p, const findings *f, const solution *ours)
{
    if (!expect(f->last.w, "there is no full solve to compare the values with"))
        return;
    double error = accuracy_of_values(p, ours->w, f->last.w);
    expect(error <= 1, "the values differ from the full solve's by %.3g times the bound", error);
}

static bool has_positive_diagonal(const pencil *p, const void *factor)
{
    for (size_t i = 0; i < (size_t)p->n; i++) {
        double complex entry = scalar_get(p->type, factor, i + i * p->n);
        if (!(creal(entry) > 0 && cimag(entry) == 0))
            return false;
    }
    return true;
}

static void judge_factor(const pencil *p, char uplo, findings *f, const void *factor)
{
    if (keep(&f->last.factor, factor, pencil_matrix_bytes(p)))
        f->our_factor = accuracy_of_factor(p, uplo, factor, p->n);
    if (!accuracy_figure_matches(p, f->our_factor, f->lapack_factor))
        ask_lapack(p, uplo, f);
    double epsilon = SCALARS[p->type].epsilon;
    expect(accuracy_figure_matches(p, f->our_factor, f->lapack_factor),
           "B's factor is off by %.3g eps (LAPACK %.3g)", f->our_factor / epsilon,
           f->lapack_factor / epsilon);
    expect(has_positive_diagonal(p, factor), "the diagonal of B's factor is not real and positive");
}

static void judge(subject *s, const call *c, const solution *ours)
{
    const pencil *p = &s->pencil;
    findings *f = findings_for(s, c);
    call_describe(c, s->name, p);
    if (!expect_success(ours->info))
        return;
    expect(accuracy_ascends(p, ours->w), "the eigenvalues are not finite and ascending");
    if (ours->vectors)
        judge_vectors(p, c->uplo, f, ours);
    else
        judge_values(p, f, ours);
    if (ours->factor)
        judge_factor(p, c->uplo, f, ours->factor);
}

static void solve_and_judge(subject *s, const call *c)
{
    call_describe(c, s->name, &s->pencil);
    answer a = call_solve(c, &s->pencil);
    judge(s, c, a.members);
    answer_free(&a);
}

static void provide_full_solve(subject *s, const call *c)
{
    if (!call_wants_vectors(c) && !findings_for(s, c)->last.w)
        solve_and_judge(s, &(call){.via = c->via, .jobz = 'V', .uplo = c->uplo});
}

void subject_judge(subject *s, const call *c, const solution *ours)
{
    provide_full_solve(s, c);
    judge(s, c, ours);
}

void subject_verify(subject *s, const call *c)
{
    provide_full_solve(s, c);
    solve_and_judge(s, c);
}

void subject_verify_both_jobs(subject *s, call c)
{
    c.jobz = 'V';
    subject_verify(s, &c);
    c.jobz = 'N';
    subject_verify(s, &c);
}

pencil variant_pencil(int k, int n)
{
    return pencil_random(k % PENCIL_TYPES, 1 + k % 3, n, (uint64_t)n << 32 | k);
}

char variant_uplo(int k)
{
    return "LU"[(k + k / PENCIL_TYPES) % 2];
}

void expect_serving(void)
{
    subject s = subject_of("a solve afterwards", variant_pencil(0, 5));
    subject_verify(&s, &(call){.via = &INTERFACES[VIA_C], .jobz = 'V', .uplo = 'L'});
    subject_free(&s);
}
