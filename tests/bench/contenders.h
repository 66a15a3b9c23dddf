/* Everything that a row can time, and the memory that it can be given. */
#ifndef TESTS_BENCH_CONTENDERS_H
#define TESTS_BENCH_CONTENDERS_H

#include "client/eigmux.h"
#include "tests/bench/side.h"

/* ours.c: calls on this thread's own connection. */
extern const memory MEMORY_ALLOC, MEMORY_BUFFER;
extern const method OUR_SOLVE, OUR_FORTRAN_SOLVE, OUR_EIGH, OUR_ADD;
extern const method OUR_SUBMIT, OUR_SUBMIT_AND_WAIT; /* the first does not time the wait */
/* A harmless add at first, and then the one that the tripwire makes fault, which must fail. */
extern const method OUR_MARKED_ADD;
/* The workload's task, with the vectors over A and any factor over B. */
eigmux_problem problem_of(const side *s);
/* Whether a result of libeigmux is 0; if not, fails with its message. */
bool served(int status);

/* queue.c: 32 jobs always submitted, and one, on eigmux_alloc arrays. */
extern const method OUR_LONG_QUEUE, OUR_SHORT_QUEUE;

/* cpu_peers.c */
extern const memory MEMORY_ORDINARY;
extern const method ADD_LOOP;
void lapack_describe(char *text, size_t bytes);

/* lapack.c. On all cores, a batch has a member on each. */
extern const method DROP_IN_ON_ONE_CORE, DROP_IN_ON_ALL_CORES;
extern const method LAPACK_ON_ONE_CORE, LAPACK_ON_ALL_CORES;
/* A subset taken from the whole spectrum, which is the faster way to a large or clustered one. */
extern const method WHOLE_LAPACK_ON_ONE_CORE, WHOLE_LAPACK_ON_ALL_CORES;

/* fortran.c: the calls beyond one problem in host arrays, for jobz 'V' and the whole spectrum of a
 * packed pencil. The device buffers are filled from the side's arrays outside the timed call. */
extern const method OUR_FORTRAN_BATCH, OUR_EIGH_BATCH, OUR_EIGH_ON_BUFFERS, OUR_FORTRAN_SUBMIT;
extern const method OUR_FORTRAN_ADD; /* float64 */

/* wire.c: MessagePack with inline arrays, on a socket of its own. */
extern const method OUR_INLINE_SOLVE, OUR_INLINE_ADD;

/* command.c: a whole process that reads A and B from files, prints the eigenvalues and saves the
 * vectors. Each is indexed by the format of those files. */
enum { FORMAT_NPY, FORMAT_MTX, FORMATS };
extern const method OUR_COMMAND[FORMATS];
extern const method SCIPY_ON_ONE_CORE[FORMATS], SCIPY_ON_ALL_CORES[FORMATS], WHOLE_SCIPY[FORMATS];

/* fresh.c: a whole Fortran process, for float64 pencils in ordinary memory. */
extern const method OUR_FRESH_PROCESS, OUR_FRESH_C, OUR_FRESH_EIGH, OUR_FRESH_DROP_IN;
extern const method FRESH_CUSOLVER_PROCESS, FRESH_LAPACK_PROCESS, FRESH_LAPACK_ON_ONE_CORE;

/* cuda/: in a build without CUDA, the address of each of these is NULL. */
#define WITH_CUDA __attribute__((weak))
extern WITH_CUDA const memory MEMORY_PINNED, MEMORY_DEVICE;
extern WITH_CUDA const method WARM_CUSOLVER; /* with copies, unless its arrays are on the device */
extern WITH_CUDA const method CUSOLVER_BATCHED; /* likewise; NULL too before cuSOLVER 11.7.1 */
extern WITH_CUDA const method USUAL_CUDA_ADD, DEVICE_COPY, LINK_COPY;
WITH_CUDA bool gpu_describe(char *text, size_t bytes);

#endif
