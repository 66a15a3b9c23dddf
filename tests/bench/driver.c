/* All sixteen routines take some of the same arguments, in the same order and each by address. */
#include "tests/bench/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 28 };

#define SEVEN_POINTERS void *, void *, void *, void *, void *, void *, void *
#define SEVEN(a, k)                                                                                \
    (a)[k], (a)[(k) + 1], (a)[(k) + 2], (a)[(k) + 3], (a)[(k) + 4], (a)[(k) + 5], (a)[(k) + 6]

/* A routine ignores the arguments past its own. */
typedef void routine(SEVEN_POINTERS, SEVEN_POINTERS, SEVEN_POINTERS, SEVEN_POINTERS);

typedef struct argument {
    bool is_taken;
    void *address;
} argument;

static void call(void *function, const argument arguments[], size_t count)
{
    void *a[MOST_ARGUMENTS];
    size_t used = 0;
    for (size_t k = 0; k < count; k++)
        if (arguments[k].is_taken)
            a[used++] = arguments[k].address;
    /* The lengths of the letters. */
    while (used < MOST_ARGUMENTS)
        a[used++] = (void *)1;
    ((routine *)function)(SEVEN(a, 0), SEVEN(a, 7), SEVEN(a, 14), SEVEN(a, 21));
}

int driver_call(driver *d, void *a, void *b, void *w)
{
    task *t = &d->task;
    reference_work *k = &d->work;
    const bool has_b = !t->is_standard, part = t->range != 'A', whole = !part;
    const bool is_complex = SCALARS[d->type].is_complex;
    const bool is_single = SCALARS[d->type].real == EIGMUX_FLOAT32;
    float bounds[] = {(float)t->vl, (float)t->vu};
    double abstol = 0; /* its bits are zero in either precision */
    int il = t->first + 1, iu = t->first + t->wanted, info = 0;
    const argument arguments[] = {
        {has_b, &t->itype},
        {true, &t->jobz},
        {part, &t->range},
        {true, &t->uplo},
        {true, &d->n},
        {true, a},
        {true, &d->ld},
        {has_b, b},
        {has_b, &d->ld},
        {part, is_single ? (void *)&bounds[0] : &t->vl},
        {part, is_single ? (void *)&bounds[1] : &t->vu},
        {part, &il},
        {part, &iu},
        {part, &abstol},
        {part, &d->found},
        {true, w},
        {part, d->z},
        {part, &d->ld},
        {true, k->work},
        {true, &k->lwork},
        {is_complex, k->rwork},
        {is_complex && whole, &k->lrwork},
        {true, k->iwork},
        {whole, &k->liwork},
        {part, d->ifail},
        {true, &info},
    };
    call(d->function, arguments, sizeof arguments / sizeof *arguments);
    return info;
}

void driver_name(char name[ROUTINE_BYTES], eigmux_type type, const task *t)
{
    static const char *const prefixes[] = {[EIGMUX_FLOAT64] = "dsy",
                                           [EIGMUX_FLOAT32] = "ssy",
                                           [EIGMUX_COMPLEX128] = "zhe",
                                           [EIGMUX_COMPLEX64] = "che"};
    snprintf(name, ROUTINE_BYTES, "%s%s%c", prefixes[type], t->is_standard ? "ev" : "gv",
             t->range == 'A' ? 'd' : 'x');
}

static size_t column_bytes(const driver *d)
{
    return d->ld * SCALARS[d->type].bytes;
}

driver driver_create(void *library, eigmux_type type, const task *t, int n, int ld)
{
    char name[ROUTINE_BYTES], symbol[ROUTINE_BYTES + 1];
    driver_name(name, type, t);
    snprintf(symbol, sizeof symbol, "%s_", name);
    driver d = {dlsym(library, symbol), type, *t, n, ld, n, reference_work_query(), NULL, NULL};
    if (t->range != 'A') {
        d.z = zeroed(t->range == 'I' ? t->wanted : n, column_bytes(&d));
        d.ifail = zeroed(n, sizeof *d.ifail);
    }
    driver_call(&d, NULL, NULL, NULL);
    if (t->range != 'A') {
        scalar_set(SCALARS[type].real, d.work.rwork, 0, 7 * n);
        d.work.iwork[0] = 5 * n;
    }
    reference_work_grant(&d.work, type, n);
    return d;
}

void driver_free(driver *d)
{
    reference_work_free(&d->work);
    free(d->z);
    free(d->ifail);
}

/* z is cleared, so that the next call cannot pass on these. */
void driver_move_vectors(const driver *d, void *a)
{
    if (!d->z)
        return;
    memcpy(a, d->z, d->task.wanted * column_bytes(d));
    memset(d->z, 0, d->task.wanted * column_bytes(d));
}

solution driver_solve(const pencil *p, const task *t)
{
    solution s = solution_before(p);
    driver d = driver_create(RTLD_DEFAULT, p->type, t, p->n, p->n);
    s.info = driver_call(&d, s.vectors, s.factor, s.w);
    driver_move_vectors(&d, s.vectors);
    driver_free(&d);
    return s;
}
