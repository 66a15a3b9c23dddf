#include "tests/soak/catalog.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/soak/call.h"
#include "tests/support/accuracy.h"
#include "tests/support/cores.h"
#include "tests/support/reference.h"

/* One recipe in so many is of each kind. Being prime, they fall on every type. */
enum { ADD_PERIOD = 7, BATCH_PERIOD = 5, SPOILED_PERIOD = 13, STANDARD_PERIOD = 11 };
enum { BATCH_MEMBERS = 3 };

static void allocate(recipe *r, size_t input_bytes, size_t output_bytes)
{
    for (int k = 0; k < ARRAYS; k++) {
        r->bytes[k] = r->members * (k == ARRAY_OUT ? output_bytes : input_bytes);
        r->before[k] = zeroed(r->bytes[k], 1);
    }
    memset(r->before[ARRAY_OUT], 0xff, r->bytes[ARRAY_OUT]);
}

static void *member_of(const recipe *r, void *const arrays[ARRAYS], int array, int member)
{
    return r->bytes[array] ? (char *)arrays[array] + member * (r->bytes[array] / r->members) : NULL;
}

static void write_add(recipe *r, int length, uint64_t *random)
{
    *r = (recipe){.is_add = true, .type = EIGMUX_INT32, .n = length, .members = 1};
    snprintf(r->name, sizeof r->name, "an add of %d", length);
    allocate(r, length * sizeof(uint32_t), length * sizeof(uint32_t));
    for (int k = 0; k < ARRAY_OUT; k++)
        for (int i = 0; i < length; i++)
            ((uint32_t *)r->before[k])[i] = (uint32_t)random_bits(random);
}

static void write_solve(recipe *r, int number, int n, uint64_t *random)
{
    const bool is_standard = number % STANDARD_PERIOD == 1;
    *r = (recipe){.type = (eigmux_type)(number % PENCIL_TYPES),
                  .n = n,
                  .members = number % BATCH_PERIOD ? 1 : BATCH_MEMBERS,
                  .itype = is_standard ? 1 : 1 + random_below(random, 3),
                  .jobz = random_below(random, 4) ? 'V' : 'N',
                  .uplo = random_below(random, 2) ? 'L' : 'U'};
    if (number % SPOILED_PERIOD == 2 && !is_standard && r->members == 1)
        r->status = 2 * n;
    snprintf(r->name, sizeof r->name, "%d x %s of order %d, itype %d, %c%c%s", r->members,
             SCALARS[r->type].name, n, r->itype, r->jobz, r->uplo, is_standard ? ", no B" : "");
    const pencil shape = {.type = r->type, .n = n};
    allocate(r, pencil_matrix_bytes(&shape), pencil_values_bytes(&shape));
    for (int member = 0; member < r->members; member++) {
        pencil p = pencil_random(r->type, r->itype, n, random_bits(random));
        if (r->status != 0)
            pencil_set(&p, p.b, n - 1, n - 1, -1);
        memcpy(member_of(r, r->before, ARRAY_A, member), p.a, pencil_matrix_bytes(&p));
        memcpy(member_of(r, r->before, ARRAY_B, member), p.b, pencil_matrix_bytes(&p));
        pencil_free(&p);
    }
    if (is_standard)
        r->bytes[ARRAY_B] = 0;
}

static bool is_kept(const recipe *r, int array)
{
    return memcmp(r->before[array], r->after[array], r->bytes[array]) == 0;
}

static bool sum_is_right(const recipe *r)
{
    const uint32_t *a = r->before[ARRAY_A], *b = r->before[ARRAY_B], *c = r->after[ARRAY_OUT];
    for (int i = 0; i < r->n; i++)
        if (c[i] != a[i] + b[i])
            return false;
    return is_kept(r, ARRAY_A) && is_kept(r, ARRAY_B);
}

static bool member_is_right(const recipe *r, int member)
{
    const pencil p = {r->type, r->itype, r->n, member_of(r, r->before, ARRAY_A, member),
                      member_of(r, r->before, ARRAY_B, member)};
    const void *w = member_of(r, r->after, ARRAY_OUT, member);
    const void *factor = member_of(r, r->after, ARRAY_B, member);
    const void *vectors = member_of(r, r->after, ARRAY_A, member);
    solution lapack = reference_solve(&p, r->jobz, r->uplo);
    bool is_right = lapack.info == 0 && accuracy_ascends(&p, w);
    if (p.b)
        is_right &= accuracy_figure_matches(&p, accuracy_of_factor(&p, r->uplo, factor, p.n),
                                            accuracy_of_factor(&p, r->uplo, lapack.factor, p.n));
    if (r->jobz == 'V')
        is_right &= accuracy_matches(&p, accuracy_measure(&p, w, vectors, p.n),
                                     accuracy_measure(&p, lapack.w, lapack.vectors, p.n));
    else
        is_right &= is_kept(r, ARRAY_A) && accuracy_of_values(&p, w, lapack.w) <= 1;
    solution_free(&lapack);
    return is_right;
}

static bool is_right(const recipe *r)
{
    if (r->is_add)
        return sum_is_right(r);
    if (r->status != 0)
        return is_kept(r, ARRAY_A) && is_kept(r, ARRAY_B) && is_kept(r, ARRAY_OUT);
    for (int member = 0; member < r->members; member++)
        if (!member_is_right(r, member))
            return false;
    return true;
}

/* The largest come first, so that the cores finish together. */
static void judge(void *recipes, int k)
{
    const recipe *r = (const recipe *)recipes + RECIPES - 1 - k;
    if (!is_right(r))
        errx(EXIT_FAILURE, "%s, alone: the answer is wrong", r->name);
}

void catalog_create(catalog *c, int largest_order, uint64_t seed)
{
    for (int k = 0; k < RECIPES; k++) {
        recipe *r = &c->recipes[k];
        const int n = (int)lround(2 * pow(largest_order / 2.0, k / (RECIPES - 1.0)));
        if (k % ADD_PERIOD == 3)
            write_add(r, n * n + k, &seed);
        else
            write_solve(r, k, n, &seed);
        call_learn(r);
    }
    cores_share(RECIPES, judge, c->recipes);
}

const recipe *catalog_draw(const catalog *c, uint64_t *random)
{
    const double u = random_uniform(random);
    return &c->recipes[(int)(u * u * RECIPES)];
}
