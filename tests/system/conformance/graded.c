/* Matrices whose entries are very large, very small, or of very different sizes. */
#include "tests/system/conformance/harness/spectra.h"
#include "tests/system/conformance/harness/trial.h"

MATRIX_CASE(scaled_until_squares_overflow, make_large)
MATRIX_CASE(scaled_until_squares_underflow, make_small)
MATRIX_CASE(scaled_almost_to_overflow, make_huge)
MATRIX_CASE(scaled_almost_to_underflow, make_tiny)
MATRIX_CASE(graded_over_the_range_of_float32, make_graded_float_range)
MATRIX_CASE(scattered_over_the_range_of_float32, make_scattered_float_range)
LARGE_MATRIX_CASE(graded_down, make_graded_down)
MATRIX_CASE(graded_up, make_graded_up)
MATRIX_CASE(graded_and_permuted, make_graded_permuted)
MATRIX_CASE(graded_to_epsilon_squared, make_graded_gently)
MATRIX_CASE(tridiagonal_graded_down, make_tridiagonal_graded_down)
LARGE_MATRIX_CASE(tridiagonal_graded_up, make_tridiagonal_graded_up)
MATRIX_CASE(scattered_over_many_decades, make_scattered)
MATRIX_CASE(decaying_off_the_diagonal, make_decaying)
PENCIL_CASE(b_graded_down, make_b_graded_down)
PENCIL_CASE(b_graded_up, make_b_graded_up)
PENCIL_CASE(b_ill_conditioned, make_b_ill_conditioned)

GROUP(graded, CASE(scaled_until_squares_overflow), CASE(scaled_until_squares_underflow),
      CASE(scaled_almost_to_overflow), CASE(scaled_almost_to_underflow),
      CASE(graded_over_the_range_of_float32), CASE(scattered_over_the_range_of_float32),
      CASE(graded_down), CASE(graded_up), CASE(graded_and_permuted),
      CASE(graded_to_epsilon_squared), CASE(tridiagonal_graded_down), CASE(tridiagonal_graded_up),
      CASE(scattered_over_many_decades), CASE(decaying_off_the_diagonal), CASE(b_graded_down),
      CASE(b_graded_up), CASE(b_ill_conditioned))
