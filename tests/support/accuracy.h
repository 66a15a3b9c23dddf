/* The measures by which a solve is judged. They are computed in double precision, and a NaN in a
 * result makes them NaN, which passes nothing. ε is that of the pencil's type.
 *
 * With 1-norms, μ = max |λ|, and A and Λ divided by A's largest entry:
 *
 *   itype   residual                              orthogonality (largest entry)
 *   1       ‖AX − BXΛ‖ / ((‖A‖ + μ‖B‖) ‖X‖)       XᴴBX − I
 *   2       ‖ABX − XΛ‖ / (‖A‖ ‖B‖ ‖X‖)            XᴴBX − I
 *   3       ‖BAX − XΛ‖ / (‖A‖ ‖B‖ ‖X‖)            XᴴB⁻¹X − I
 *
 * The standard problem is itype 1 with B = I. */
#ifndef TESTS_SUPPORT_ACCURACY_H
#define TESTS_SUPPORT_ACCURACY_H

#include "tests/support/pencil.h"

typedef struct accuracy {
    double residual, orthogonality;
} accuracy;

accuracy accuracy_measure(const pencil *p, const void *w, const void *vectors, int ldv);
/* The same for `count` of the values and packed columns, from index `first` on. */
accuracy accuracy_of_pairs(const pencil *p, const void *w, const void *vectors, int first,
                           int count);
/* LAPACK's figures on the same input; NaN where it fails. */
accuracy accuracy_of_lapack(const pencil *p, char uplo);

/* Whether a figure, or each of the two, is within 10 times LAPACK's or under 30 ε. */
bool accuracy_figure_matches(const pencil *p, double ours, double lapack);
bool accuracy_matches(const pencil *p, accuracy ours, accuracy lapack);
/* Whether each is under 3 √n ε: the rule where LAPACK is too slow to ask and B is well
 * conditioned. */
bool accuracy_suffices(const pencil *p, accuracy ours);

/* Whether the eigenvalues are finite and none is less than the one before it. */
bool accuracy_ascends(const pencil *p, const void *w);

/* The largest difference between w and the eigenvalues of a full solve, as a multiple of its bound,
 * so that at most 1 passes. The bound is 10 √n ε (‖A‖ + |λ| ‖B‖) ‖B⁻¹‖ for itype 1, and
 * 10 √n ε ‖A‖ ‖B‖ for the others. */
double accuracy_of_values(const pencil *p, const void *w, const void *full_w);

/* ‖LLᴴ − B‖ / ‖B‖ or ‖UᴴU − B‖ / ‖B‖. Reads only the `uplo` triangle of `factor`. */
double accuracy_of_factor(const pencil *p, char uplo, const void *factor, int ld);

#endif
