#include "tests/system/conformance/harness/interface.h"

#include "tests/system/fortran/bridge.h"

#define SYGVD_ARGUMENTS(p)                                                                         \
    (p)->itype, (p)->jobz, (p)->uplo, (int)(p)->n, (p)->a.host, (int)(p)->a.ld, (p)->b.host,       \
        (int)(p)->b.ld, (p)->w.host
#define BATCHED_ARGUMENTS(p)                                                                       \
    (p)->itype, (p)->jobz, (p)->uplo, (int)(p)->n, (p)->a.host, (p)->b.host, (p)->w.host,          \
        (int)(p)->count, (p)->info
#define SYGVD(routine, p)                                                                          \
    ((p)->count ? routine##_batched(NULL, BATCHED_ARGUMENTS(p)) : routine(NULL, SYGVD_ARGUMENTS(p)))

static int call_sygvd(eigmux_problem *p)
{
    switch (p->type) {
    case EIGMUX_FLOAT32:
        return SYGVD(eigmux_ssygvd, p);
    case EIGMUX_COMPLEX64:
        return SYGVD(eigmux_chegvd, p);
    case EIGMUX_COMPLEX128:
        return SYGVD(eigmux_zhegvd, p);
    default:
        return SYGVD(eigmux_dsygvd, p);
    }
}

static int call_general(eigmux_problem *p)
{
    return eigmux_solve(NULL, p);
}

static int call_submit_and_wait(eigmux_problem *p)
{
    eigmux_job *job = NULL;
    int status = eigmux_submit(NULL, p, &job);
    return status ? status : eigmux_wait(job);
}

static int call_fortran_sygvd(eigmux_problem *p)
{
    return fortran_sygvd(p->type, SYGVD_ARGUMENTS(p));
}

static int call_fortran_eigh(eigmux_problem *p)
{
    bool wants_vectors = p->jobz == 'V' || p->jobz == 'v';
    return fortran_eigh(p->type, p->itype, p->uplo, (int)p->n, p->a.host, (int)p->a.ld, p->b.host,
                        (int)p->b.ld, p->w.host, wants_vectors ? p->vectors.host : NULL,
                        (int)p->vectors.ld, p->range, (int)p->il, (int)p->iu, p->vl, p->vu,
                        p->found);
}

#define ALL(where) where, where, where, where, where

const interface INTERFACES[INTERFACE_COUNT] = {
    [VIA_C] = {"sygvd", call_sygvd, {ALL(ORDINARY)}, false, FACTOR_OVER_B},
    [VIA_C_SHARED] = {"sygvd on eigmux_alloc", call_sygvd, {ALL(SHARED)}, false, FACTOR_OVER_B},
    [VIA_BUFFERS] = {"solve on buffers", call_general, {ALL(DEVICE)}, false, FACTOR_OVER_B},
    [VIA_SUBMIT] = {"submit", call_submit_and_wait, {ALL(ORDINARY)}, true, FACTOR_APART},
    [VIA_FORTRAN_SYGVD] =
        {"Fortran sygvd", call_fortran_sygvd, {ALL(ORDINARY)}, false, FACTOR_OVER_B},
    [VIA_FORTRAN_EIGH] =
        {"Fortran eigh", call_fortran_eigh, {ALL(ORDINARY)}, true, FACTOR_UNWANTED},
};

const interface *interface_in_turn(int k, bool has_b)
{
    static const int standard[] = {VIA_BUFFERS, VIA_SUBMIT, VIA_FORTRAN_EIGH};
    return &INTERFACES[has_b ? k % INTERFACE_COUNT : standard[k % 3]];
}

interface interface_general(place where)
{
    return (interface){PLACE_NAMES[where], call_general, {ALL(where)}, false, FACTOR_OVER_B};
}
