/* This process's cores, which go either to BLAS or to many small pieces of work. */
#ifndef TESTS_SUPPORT_CORES_H
#define TESTS_SUPPORT_CORES_H

int cores_count(void);
/* Returns the number that it had. Does nothing where BLAS is not OpenBLAS. */
int cores_give_blas(int threads);
/* Calls work(context, k) for each k below `count`, on all cores at once. BLAS has one thread
 * meanwhile, unless there is only one call. */
void cores_share(int count, void (*work)(void *context, int k), void *context);

#endif
