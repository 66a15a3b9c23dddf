#include "tests/system/conformance/harness/call.h"

#include <complex.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/system/conformance/harness/route.h"
#include "tests/system/conformance/harness/suite.h"

static const char *const ARRAY_NAMES[ARRAYS] = {"a", "b", "w", "vectors", "factor"};

bool call_wants_vectors(const call *c)
{
    return toupper(c->jobz) == 'V';
}

bool call_is_upper(const call *c)
{
    return toupper(c->uplo) == 'U';
}

void call_describe(const call *c, const char *name, const pencil *p)
{
    describe("%s, %s, itype %d%s, jobz %c, uplo %c, n %d, via %s (pad %d, skew %d)", name,
             SCALARS[p->type].name, p->itype, p->b ? "" : " without B", c->jobz, c->uplo, p->n,
             c->via->name, c->pad, c->skew);
}

static int member_count(const call *c)
{
    return c->count ? c->count : 1;
}

static size_t element_bytes(const pencil *p, int array)
{
    return SCALARS[array == ARRAY_W ? SCALARS[p->type].real : p->type].bytes;
}

static int column_count(int array, int n, int eigenpairs)
{
    return array == ARRAY_W ? 1 : array == ARRAY_VECTORS ? eigenpairs : n;
}

/* Bytes from the start of an array to one of its elements. */
static size_t offset_of(const staged *s, int array, int member, int row, int column)
{
    const eigmux_array *layout = &s->arrays[array];
    return (member * layout->stride + column * layout->ld + row) * element_bytes(s->members, array);
}

static bool is_used(const staged *s, int array)
{
    const interface *via = s->call.via;
    if (array == ARRAY_FACTOR)
        return s->members->b && via->factor == FACTOR_APART;
    if (array == ARRAY_VECTORS)
        return via->vectors_apart;
    return array != ARRAY_B || s->members->b;
}

static void lay_out(staged *s, int array)
{
    const call *c = &s->call;
    const pencil *p = s->members;
    int room = c->part.range == 'I' ? c->part.iu - c->part.il + 1 : p->n;
    int rows = array == ARRAY_W ? room : p->n;
    int64_t ld = (rows ? rows : 1) + (c->pad && array != ARRAY_W ? c->pad + array : 0);
    int64_t stride = ld * column_count(array, p->n, room) + (c->gap ? c->gap + array : 0);
    s->blocks[array] =
        block_create(c->via->places[array], member_count(c) * stride * element_bytes(p, array),
                     c->skew * element_bytes(p, ARRAY_W));
    s->arrays[array] = block_array(&s->blocks[array]);
    s->arrays[array].ld = array == ARRAY_W ? 0 : ld;
    s->arrays[array].stride = stride;
}

static void write_column(const staged *s, const void *matrix, void *column, int j)
{
    const call *c = &s->call;
    eigmux_type type = s->members->type;
    int n = s->members->n;
    for (int i = 0; i < n; i++) {
        double complex value = scalar_get(type, matrix, i + (size_t)j * n);
        if (i == j && c->diagonal != 0)
            scalar_set(type, column, i, __builtin_complex(creal(value), c->diagonal));
        else if (i == j || (i < j) == call_is_upper(c) || c->filler == FILL_MIRROR)
            scalar_set(type, column, i, value);
        else if (c->filler != FILL_NAN)
            scalar_set(type, column, i, c->filler == FILL_LARGEST ? SCALARS[type].largest : 0);
    }
}

static void write_input(const staged *s, int array)
{
    char *data = block_wanted(&s->blocks[array]);
    for (int member = 0; member < member_count(&s->call); member++) {
        const pencil *p = &s->members[member];
        for (int j = 0; j < p->n; j++)
            write_column(s, array == ARRAY_A ? p->a : p->b,
                         data + offset_of(s, array, member, 0, j), j);
    }
}

/* The array that receives the factor, or ARRAYS if none does. */
static int factor_array(const staged *s)
{
    factor_goes factor = s->members->b ? s->call.via->factor : FACTOR_UNWANTED;
    return factor == FACTOR_UNWANTED ? ARRAYS : factor == FACTOR_APART ? ARRAY_FACTOR : ARRAY_B;
}

static eigmux_problem problem_of(const staged *s)
{
    const pencil *p = s->members;
    eigmux_problem problem = {.size = sizeof problem,
                              .type = p->type,
                              .itype = p->itype,
                              .jobz = s->call.jobz,
                              .uplo = s->call.uplo,
                              .n = p->n,
                              .count = s->call.count,
                              .a = s->arrays[ARRAY_A],
                              .b = s->arrays[ARRAY_B],
                              .w = s->arrays[ARRAY_W],
                              .vectors = s->arrays[ARRAY_VECTORS],
                              .range = s->call.part.range,
                              .il = s->call.part.il,
                              .iu = s->call.part.iu,
                              .vl = s->call.part.vl,
                              .vu = s->call.part.vu,
                              .info = s->call.count ? s->info : NULL,
                              .found = s->call.part.range ? s->found : NULL};
    if (factor_array(s) != ARRAYS)
        problem.factor = s->arrays[factor_array(s)];
    return problem;
}

staged call_stage(const call *c, const pencil *members)
{
    staged s = {.call = *c, .members = members, .info = zeroed(member_count(c), sizeof(int))};
    s.found = zeroed(member_count(c), sizeof *s.found);
    for (int member = 0; member < member_count(c); member++)
        s.found[member] = s.info[member] = INT_MIN;
    for (int array = 0; array < ARRAYS; array++) {
        if (!is_used(&s, array))
            continue;
        lay_out(&s, array);
        if (array == ARRAY_A || array == ARRAY_B)
            write_input(&s, array);
        block_store(&s.blocks[array]);
    }
    s.problem = problem_of(&s);
    return s;
}

/* Returns an output packed, and accepts it as what its block should hold there. */
static void *take_output(const staged *s, int array, int member, bool triangle, int found)
{
    const block *b = &s->blocks[array];
    size_t n = s->members->n, element = element_bytes(s->members, array);
    char *packed = zeroed(array == ARRAY_W ? n : n * n, element);
    size_t rows = array == ARRAY_W ? (size_t)found : n;
    for (int j = 0; j < (array == ARRAY_W ? 1 : found); j++) {
        int first = triangle && !call_is_upper(&s->call) ? j : 0;
        size_t end = triangle && call_is_upper(&s->call) ? (size_t)j + 1 : rows;
        size_t offset = offset_of(s, array, member, first, j), bytes = (end - first) * element;
        const char *seen = (const char *)block_seen(b) + offset;
        memcpy(packed + (j * n + first) * element, seen, bytes);
        memcpy((char *)block_wanted(b) + offset, seen, bytes);
    }
    return packed;
}

static solution take_member(const staged *s, int member, int info)
{
    int n = s->members->n;
    solution taken = {.info = info, .found = s->call.part.range ? (int)s->found[member] : n};
    if (!expect(taken.found >= 0 && taken.found <= n, "found is %d", taken.found))
        taken.found = 0;
    if (info != 0)
        return taken;
    taken.w = take_output(s, ARRAY_W, member, false, taken.found);
    if (call_wants_vectors(&s->call))
        taken.vectors = take_output(s, s->call.via->vectors_apart ? ARRAY_VECTORS : ARRAY_A, member,
                                    false, taken.found);
    if (factor_array(s) != ARRAYS)
        taken.factor = take_output(s, factor_array(s), member, true, n);
    return taken;
}

static bool uses_device(const staged *s)
{
    for (int array = 0; array < ARRAYS; array++)
        if (s->blocks[array].buffer && (array != ARRAY_VECTORS || call_wants_vectors(&s->call)))
            return true;
    return false;
}

answer call_gather(staged *s, int status)
{
    answer a = {.status = status, .count = member_count(&s->call)};
    snprintf(a.route, sizeof a.route, "%s", eigmux_last_route());
    const char range = s->call.part.range;
    const bool is_whole = call_wants_vectors(&s->call) && (!range || toupper(range) == 'A');
    if (status >= 0 && s->members->n > 0)
        expect_solve_route(s->members->type, s->members->n, is_whole, a.count, uses_device(s));

    for (int array = 0; array < ARRAYS; array++)
        block_fetch(&s->blocks[array]);
    a.members = zeroed(a.count, sizeof *a.members);
    for (int member = 0; member < a.count; member++)
        a.members[member] = take_member(s, member, s->call.count ? s->info[member] : status);
    for (int array = 0; array < ARRAYS; array++) {
        block_expect_wanted(&s->blocks[array], ARRAY_NAMES[array]);
        block_free(&s->blocks[array]);
    }
    free(s->info);
    free(s->found);
    return a;
}

answer call_solve(const call *c, const pencil *members)
{
    staged s = call_stage(c, members);
    return call_gather(&s, c->via->invoke(&s.problem));
}

void answer_free(answer *a)
{
    for (int member = 0; member < a->count; member++)
        solution_free(&a->members[member]);
    free(a->members);
}
