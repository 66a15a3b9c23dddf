/* The Fortran module, called as a Fortran user would. Link $(FORTRAN_BRIDGE) and $(LINK_FORTRAN).
 * `type` is an eigmux_type. */
#ifndef TESTS_FORTRAN_BRIDGE_H
#define TESTS_FORTRAN_BRIDGE_H

#include <stdint.h>

/* eigmux_ssygvd or one of its siblings; returns info. */
int fortran_sygvd(int type, int itype, char jobz, char uplo, int n, void *a, int lda, void *b,
                  int ldb, void *w);
/* eigmux_eigh on sections a(1:n, 1:n); returns stat. b, vectors and found may be NULL. */
int fortran_eigh(int type, int itype, char uplo, int n, const void *a, int lda, const void *b,
                 int ldb, void *w, void *vectors, int ldv, char range, int il, int iu, double vl,
                 double vu, int64_t *found);

#endif
