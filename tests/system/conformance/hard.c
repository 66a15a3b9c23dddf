/* Inputs that have broken GPU eigensolvers. */
#include "tests/system/conformance/harness/spectra.h"
#include "tests/system/conformance/harness/trial.h"

static void ones_with_a_spiked_diagonal(void)
{
    try_matrix(make_spiked_ones);
    try_matrix_at(make_spiked_ones, 512);
}

static void perfect_crystal(void)
{
    for (int side = 3; side <= 7; side++)
        try_matrix_at(make_crystal, side * side * side);
}

MATRIX_CASE(graded_rank_one, make_graded_rank_one)
MATRIX_CASE(zero, make_zero)
MATRIX_CASE(identity, make_identity)
LARGE_MATRIX_CASE(all_ones, make_ones)
MATRIX_CASE(diagonal_with_few_nonzeros, make_sparse_diagonal)
MATRIX_CASE(blocks_of_which_one_is_zero, make_blocks)
MATRIX_CASE(tridiagonal, make_tridiagonal)
MATRIX_CASE(wilkinson, make_wilkinson)
LARGE_MATRIX_CASE(glued_wilkinson, make_glued_wilkinson)
MATRIX_CASE(tight_clusters, make_tight_clusters)
MATRIX_CASE(three_distinct_eigenvalues, make_three_eigenvalues)

GROUP(hard, CASE(ones_with_a_spiked_diagonal), CASE(perfect_crystal), CASE(graded_rank_one),
      CASE(zero), CASE(identity), CASE(all_ones), CASE(diagonal_with_few_nonzeros),
      CASE(blocks_of_which_one_is_zero), CASE(tridiagonal), CASE(wilkinson), CASE(glued_wilkinson),
      CASE(tight_clusters), CASE(three_distinct_eigenvalues))
