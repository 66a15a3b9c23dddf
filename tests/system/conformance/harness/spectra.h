/* Matrices that have broken GPU eigensolvers. Each function is given a random A, and replaces it.
 */
#ifndef CONFORMANCE_SPECTRA_H
#define CONFORMANCE_SPECTRA_H

#include "tests/support/pencil.h"

void make_spiked_ones(pencil *p);
void make_graded_rank_one(pencil *p);
void make_zero(pencil *p);
void make_identity(pencil *p);
void make_ones(pencil *p);
/* Three blocks on the diagonal, of which the middle one is zero. */
void make_blocks(pencil *p);
void make_sparse_diagonal(pencil *p);
void make_tridiagonal(pencil *p);
void make_wilkinson(pencil *p);
void make_glued_wilkinson(pencil *p);
/* Hopping on a periodic cubic lattice. The order must be a cube. */
void make_crystal(pencil *p);

/* These give the pencil, with its B and itype, the spectrum that they name. */
void make_tight_clusters(pencil *p);
void make_three_eigenvalues(pencil *p);

/* By 1e±170 and 1e±300 in double precision, and by 1e±21 and 1e±36 in single. */
void make_large(pencil *p);
void make_small(pencil *p);
void make_huge(pencil *p);
void make_tiny(pencil *p);
/* Entries from 1e-38 to 3e38: graded so that the eigenvalues fit float32, or scattered. */
void make_graded_float_range(pencil *p);
void make_scattered_float_range(pencil *p);

/* From 1e300 to 1e-300 along the diagonal in double precision, and from 1e34 to 1e-34 in single. */
void make_graded_down(pencil *p);
void make_graded_up(pencil *p);
void make_graded_permuted(pencil *p);
void make_tridiagonal_graded_down(pencil *p);
void make_tridiagonal_graded_up(pencil *p);
/* From 1 to ε², so that the entries pass slowly through every tolerance. */
void make_graded_gently(pencil *p);
/* Each entry has its own size, within 1e±100 or 1e±15. */
void make_scattered(pencil *p);
void make_decaying(pencil *p);

/* These replace a random B instead, by one with a condition number of 1e10 or 1e4. */
void make_b_graded_down(pencil *p);
void make_b_graded_up(pencil *p);
void make_b_ill_conditioned(pencil *p);

#endif
