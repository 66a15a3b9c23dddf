#include <sys/param.h>

#include "tests/bench/contenders.h"
#include "tests/bench/sweep/case.h"

/* The orders between which each peer can be the fastest, with room to spare. */
enum {
    LARGEST_FOR_LAPACK = 320,
    SMALLEST_FOR_THREADS = 32,
    LARGEST_WITHOUT_FRESH_CUSOLVER = 640 /* its start takes longer than LAPACK's solve */
};

static const method *our_method(const sweep_case *c)
{
    static const method *const solves[INTERFACES][MANNERS] = {
        [BY_C] = {&OUR_SOLVE, &OUR_SOLVE, &OUR_SOLVE, &OUR_SUBMIT_AND_WAIT, &OUR_FRESH_C},
        [BY_FORTRAN] = {&OUR_FORTRAN_SOLVE,
                        &OUR_FORTRAN_SOLVE, [IN_FRESH_PROCESS] = &OUR_FRESH_PROCESS},
        [BY_EIGH] = {&OUR_EIGH, &OUR_EIGH, &OUR_EIGH_ON_BUFFERS, &OUR_FORTRAN_SUBMIT,
                     &OUR_FRESH_EIGH},
        [BY_DROP_IN] = {&DROP_IN_ON_ALL_CORES, [IN_FRESH_PROCESS] = &OUR_FRESH_DROP_IN},
        [BY_NPY] = {&OUR_COMMAND[FORMAT_NPY]},
        [BY_MTX] = {&OUR_COMMAND[FORMAT_MTX]},
        [BY_INLINE] = {&OUR_INLINE_SOLVE},
    };
    static const method *const batches[INTERFACES] = {[BY_C] = &OUR_SOLVE,
                                                      [BY_FORTRAN] = &OUR_FORTRAN_BATCH,
                                                      [BY_EIGH] = &OUR_EIGH_BATCH,
                                                      [BY_INLINE] = &OUR_INLINE_SOLVE};
    static const method *const adds[INTERFACES] = {
        [BY_C] = &OUR_ADD, [BY_EIGH] = &OUR_FORTRAN_ADD, [BY_INLINE] = &OUR_INLINE_ADD};
    if (c->is_add)
        return adds[c->interface];
    return c->input.count ? batches[c->interface] : solves[c->interface][c->manner];
}

static const memory *our_memory(const sweep_case *c)
{
    if (c->manner == ON_DEVICE && c->interface == BY_C)
        return &MEMORY_BUFFER;
    return c->manner == ON_ALLOC ? &MEMORY_ALLOC : &MEMORY_ORDINARY;
}

static const memory *gpu_memory(const sweep_case *c)
{
    if (c->manner == ON_DEVICE)
        return &MEMORY_DEVICE;
    return c->manner == ON_ALLOC ? &MEMORY_PINNED : &MEMORY_ORDINARY;
}

static void enter(lineup *sides, const char *name, const method *how, const memory *where)
{
    sides->peers[sides->peer_count++] = (contender){name, how, where};
}

static void enter_on_host(lineup *sides, const char *name, const method *how)
{
    enter(sides, name, how, &MEMORY_ORDINARY);
}

static void enter_adds(lineup *sides, const sweep_case *c, bool has_gpu)
{
    if (has_gpu && c->manner == ON_DEVICE) {
        enter(sides, "device-copy", &DEVICE_COPY, &MEMORY_DEVICE);
        return;
    }
    enter_on_host(sides, "loop", &ADD_LOOP);
    if (has_gpu)
        enter(sides, "usual-cuda", &USUAL_CUDA_ADD, gpu_memory(c));
}

static void enter_fresh_processes(lineup *sides, size_t n, bool has_gpu)
{
    enter_on_host(sides, "lapack-fresh", &FRESH_LAPACK_PROCESS);
    if (n <= LARGEST_WITHOUT_FRESH_CUSOLVER)
        enter_on_host(sides, "fresh-one", &FRESH_LAPACK_ON_ONE_CORE);
    else if (has_gpu)
        enter_on_host(sides, "cusolver-fresh", &FRESH_CUSOLVER_PROCESS);
}

static void enter_scripts(lineup *sides, const sweep_case *c)
{
    const int format = c->interface == BY_MTX ? FORMAT_MTX : FORMAT_NPY;
    if (c->input.n <= LARGEST_FOR_LAPACK) {
        enter_on_host(sides, "scipy-one", &SCIPY_ON_ONE_CORE[format]);
        return;
    }
    enter_on_host(sides, "scipy-all", &SCIPY_ON_ALL_CORES[format]);
    if (c->task.range != 'A')
        enter_on_host(sides, "scipy-whole", &WHOLE_SCIPY[format]);
}

/* LAPACK's arrays are on the host even where ours are on the device, which can only favour it. */
static void enter_solvers(lineup *sides, const sweep_case *c, bool has_gpu)
{
    const size_t n = c->input.n, members = MAX(c->input.count, 1);
    const bool is_small = members * n * n <= (size_t)LARGEST_FOR_LAPACK * LARGEST_FOR_LAPACK;
    const bool is_subset = c->task.range != 'A';
    const method *cusolver = c->input.count ? &CUSOLVER_BATCHED : &WARM_CUSOLVER;
    if (has_gpu && cusolver)
        enter(sides, c->input.count ? "cusolver-batch" : "cusolver", cusolver, gpu_memory(c));
    if (is_small) {
        enter_on_host(sides, "lapack-one", &LAPACK_ON_ONE_CORE);
        if (is_subset)
            enter_on_host(sides, "whole-one", &WHOLE_LAPACK_ON_ONE_CORE);
    }
    if (c->input.count || (is_small ? has_gpu && n >= SMALLEST_FOR_THREADS : !has_gpu)) {
        enter_on_host(sides, "lapack-all", &LAPACK_ON_ALL_CORES);
        if (is_subset)
            enter_on_host(sides, "whole-all", &WHOLE_LAPACK_ON_ALL_CORES);
    }
}

lineup case_lineup(const sweep_case *c, bool has_gpu)
{
    lineup sides = {.ours = {"eigmux", our_method(c), our_memory(c)}};
    /* Large values alone can be checked only against a peer's. */
    if (c->is_rung && has_gpu && c->task.jobz == 'N')
        enter(&sides, "cusolver", &WARM_CUSOLVER, gpu_memory(c));
    if (c->is_rung)
        return sides;
    if (c->is_add)
        enter_adds(&sides, c, has_gpu);
    else if (c->manner == IN_FRESH_PROCESS)
        enter_fresh_processes(&sides, c->input.n, has_gpu);
    else if (c->interface == BY_NPY || c->interface == BY_MTX)
        enter_scripts(&sides, c);
    else
        enter_solvers(&sides, c, has_gpu);
    return sides;
}
