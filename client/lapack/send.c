#include "client/lapack/send.h"

#include "client/eigmux.h"
#include "client/lapack/presence.h"
#include "client/lapack/settings.h"
#include "proto/layout.h"
#include "proto/vigil.h"

#include <stdlib.h>
#include <string.h>

static eigmux_array array_of(const call *c, argument data, argument ld)
{
    return (eigmux_array){.host = c->arguments[data], .ld = call_integer(c, ld)};
}

static eigmux_problem problem_of(const call *c)
{
    eigmux_problem p = {.size = sizeof p,
                        .type = c->routine->type,
                        .jobz = call_letter(c, ARG_JOBZ),
                        .uplo = call_letter(c, ARG_UPLO),
                        .range = call_letter(c, ARG_RANGE),
                        .n = call_integer(c, ARG_N),
                        .a = array_of(c, ARG_A, ARG_LDA),
                        .w.host = c->arguments[ARG_W]};
    if (c->routine->generalized) {
        p.itype = call_integer(c, ARG_ITYPE);
        p.b = p.factor = array_of(c, ARG_B, ARG_LDB);
    }
    if (p.jobz == 'V' && routine_takes(c->routine, ARG_Z))
        p.vectors = array_of(c, ARG_Z, ARG_LDZ);
    if (p.range == 'V') {
        p.vl = call_bound(c, ARG_VL);
        p.vu = call_bound(c, ARG_VU);
    } else if (p.range == 'I') {
        p.il = call_integer(c, ARG_IL);
        p.iu = call_integer(c, ARG_IU);
    }
    return p;
}

/* For a range by value libeigmux wants room for n columns, and z need only have those found. */
static int solve_through(void *room, eigmux_problem *p)
{
    const view z = {p->vectors.host, p->vectors.ld, 0};
    p->vectors = (eigmux_array){.host = room};
    const int code = eigmux_solve(NULL, p);
    const shape found = {scalars[p->type].size, p->n, *p->found, 1, 'A'};
    if (code == 0 && found.columns > 0)
        layout_copy(z, view_packed(room, &found), &found);
    return code;
}

static verdict verdict_of(const call *c, int code, double began)
{
    if (code == EIGMUX_ENONFINITE)
        return NOT_FINITE;
    if (code > call_integer(c, ARG_N))
        return INDEFINITE;
    if (code == EIGMUX_ENODAEMON || code == EIGMUX_EACCESS || code == EIGMUX_EPROTOCOL) {
        presence_doubt();
        return NO_DAEMON;
    }
    /* Each such job has cost every client a restart. Other failures are quick and particular. */
    if (code == EIGMUX_EDEVICE)
        presence_pause(FAILED, began);
    return FAILED;
}

static verdict solve(const call *c, int64_t *found)
{
    eigmux_problem p = problem_of(c);
    p.found = found;
    const bool needs_room = p.range == 'V' && p.jobz == 'V';
    void *room = needs_room ? reallocarray(NULL, (size_t)(p.n * p.n), scalars[p.type].size) : NULL;
    if (needs_room && !room) {
        report_unsent(c, FAILED, "there is no memory for a copy of the vectors");
        return FAILED;
    }
    const double began = vigil_now();
    const int code = room ? solve_through(room, &p) : eigmux_solve(NULL, &p);
    free(room);
    /* libeigmux reconnects by itself, perhaps to a daemon that has no GPU. */
    if (!settings_send_all() && strcmp(eigmux_last_route(), "lapack") == 0)
        presence_doubt();
    if (code == 0)
        return SOLVED;
    const verdict v = verdict_of(c, code, began);
    report_unsent(c, v, v == NOT_FINITE ? NULL : eigmux_last_error());
    return v;
}

/* A routine leaves its best sizes at the start of each workspace, where a query puts them too. */
static void ask_best_sizes(const call *c, const native *own)
{
    int32_t minus_one = -1;
    call query = *c;
    query.arguments[ARG_LWORK] = query.arguments[ARG_LRWORK] = query.arguments[ARG_LIWORK] =
        &minus_one;
    native_call(own, &query);
}

static void set_integer(const call *c, argument which, int32_t index, int32_t value)
{
    if (c->arguments[which])
        ((int32_t *)c->arguments[which])[index] = value;
}

/* LAPACK sets isuppz only for the whole spectrum, and SciPy has no room for it otherwise. */
static void complete(const call *c, int32_t found)
{
    const int32_t n = call_integer(c, ARG_N);
    const bool whole = call_letter(c, ARG_RANGE) != 'V' && found == n;
    for (int32_t k = 0; call_letter(c, ARG_JOBZ) == 'V' && k < found; k++) {
        set_integer(c, ARG_IFAIL, k, 0);
        if (whole) {
            set_integer(c, ARG_ISUPPZ, 2 * k, 1);
            set_integer(c, ARG_ISUPPZ, 2 * k + 1, n);
        }
    }
    set_integer(c, ARG_M, 0, found);
    set_integer(c, ARG_INFO, 0, 0);
}

verdict send_call(const call *c, const native *own)
{
    int64_t found = 0;
    const verdict v = solve(c, &found);
    if (v == SOLVED) {
        ask_best_sizes(c, own);
        complete(c, (int32_t)found);
    }
    return v;
}
