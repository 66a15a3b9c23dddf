/* From A x = λ B x and its two siblings to the standard problem C y = λ y, and back. With
 * B = L Lᴴ, C is L⁻¹ A L⁻ᴴ for itype 1 and Lᴴ A L otherwise; x is L y for itype 3 and L⁻ᴴ y
 * otherwise. Without B there is nothing to do. */
#ifndef DAEMON_CUDA_STANDARD_H
#define DAEMON_CUDA_STANDARD_H

#include "daemon/cuda/blas.h"

/* Carves `count` problems from a workspace. `a` comes first, and has at least `least_for_a` bytes.
 */
pencils standard_lay_out(const request *r, int count, size_t least_for_a, char *base, size_t *used);
/* Raises `scratch` to what standard_factor needs. */
int standard_measure(backend_lane *lane, const pencils *p, scratch *needed, fault *f);

/* Above this order A may still be on its way when standard_load returns, until standard_factor. */
enum { STANDARD_SMALL_ORDER = 256 };

int standard_load(backend_lane *lane, const pencils *p, const task *t, fault *f);
int standard_factor(backend_lane *lane, const pencils *p, const task *t, scratch room, fault *f);

/* A route's way to do what blas_apply_factor does. */
typedef int (*factor_applier)(backend_lane *lane, const pencils *p, factor_use use, fault *f);
/* Leaves C whole and surveyed. */
int standard_reduce(backend_lane *lane, const pencils *p, int64_t itype, factor_applier apply,
                    fault *f);
/* Waits to see whether a lone problem is sound so far, so that a large one that has failed is
 * refused at once. */
int standard_check(backend_lane *lane, const pencils *p, bool *sound, fault *f);
int standard_recover(backend_lane *lane, const pencils *p, int64_t itype, factor_applier apply,
                     fault *f);
/* Waits for the results, and sets t->info. */
int standard_store(backend_lane *lane, const pencils *p, const task *t, fault *f);

#endif
