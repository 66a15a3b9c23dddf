/* This process's cores, which go either to BLAS or to many small pieces of work. */
#ifndef TESTS_SUPPORT_CORES_H
#define TESTS_SUPPORT_CORES_H

#include <stddef.h>

int cores_count(void);
/* Returns the number that it had. Does nothing where BLAS is not OpenBLAS. */
int cores_give_blas(int threads);
/* Calls work(context, k) for each k below `count`, on all cores at once. BLAS has one thread
 * meanwhile, unless there is only one call. */
void cores_share(int count, void (*work)(void *context, int k), void *context);
/* Copies the first `bytes` of `count` runs that lie the given steps apart, on all cores if they are
 * large. */
void cores_copy(void *to, size_t to_step, const void *from, size_t from_step, size_t bytes,
                size_t count);

#endif
