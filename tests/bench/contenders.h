/* Everything that a row can time, and the memory that it can be given. */
#ifndef TESTS_BENCH_CONTENDERS_H
#define TESTS_BENCH_CONTENDERS_H

#include "client/eigmux.h"
#include "tests/bench/side.h"

/* ours.c: calls on this thread's own connection. */
extern const memory MEMORY_ALLOC, MEMORY_BUFFER;
extern const method OUR_SOLVE, OUR_FORTRAN_SOLVE, OUR_SUBMIT, OUR_ADD;
/* A harmless add at first, and then the one that the tripwire makes fault, which must fail. */
extern const method OUR_MARKED_ADD;
/* The job of ?sygvd: the vectors over A, and the factor over B. */
eigmux_problem problem_of(const side *s);
/* Whether a result of libeigmux is 0; if not, fails with its message. */
bool served(int status);

/* queue.c: 32 jobs always submitted, and one, on eigmux_alloc arrays. */
extern const method OUR_LONG_QUEUE, OUR_SHORT_QUEUE;

/* cpu_peers.c */
extern const memory MEMORY_ORDINARY;
extern const method LAPACK_ON_ONE_CORE, LAPACK_ON_ALL_CORES, ADD_LOOP;
void lapack_describe(char *text, size_t bytes);

/* drop_in.c: for SOLVE_STANDARD and SOLVE_TENTH. */
extern const method DROP_IN_ON_ONE_CORE, DROP_IN_ON_ALL_CORES;
extern const method DRIVER_ON_ONE_CORE, DRIVER_ON_ALL_CORES;

/* fresh.c: a whole Fortran process, for float64 pencils in ordinary memory. */
extern const method OUR_FRESH_PROCESS, FRESH_CUSOLVER_PROCESS, FRESH_LAPACK_PROCESS;

/* cuda/: in a build without CUDA, the address of each of these is NULL. */
#define WITH_CUDA __attribute__((weak))
extern WITH_CUDA const memory MEMORY_PINNED, MEMORY_DEVICE;
extern WITH_CUDA const method CUSOLVER_WITH_COPIES, CUSOLVER_IN_PLACE;
extern WITH_CUDA const method CUSOLVER_BATCHED; /* float64; NULL too before cuSOLVER 11.7.1 */
extern WITH_CUDA const method USUAL_CUDA_ADD, DEVICE_COPY, LINK_COPY;
WITH_CUDA bool gpu_describe(char *text, size_t bytes);

#endif
