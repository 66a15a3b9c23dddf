/* The pencils that LAPACK's ?drvsg drivers draw from ?latms: A has a condition number of 1/ε, and
 * B one of 10. Their zero, identity and random matrices are in other groups. */
#include <float.h>
#include <math.h>

#include "tests/system/conformance/harness/latms.h"
#include "tests/system/conformance/harness/trial.h"

typedef enum scale { UNIT, LARGE, SMALL } scale;

static double norm_for(const pencil *p, scale size)
{
    const scalar_traits *traits = &SCALARS[p->type];
    double smallest = traits->real == EIGMUX_FLOAT64 ? DBL_MIN : FLT_MIN;
    double margin = p->n / traits->epsilon;
    return size == UNIT    ? 1
           : size == LARGE ? sqrt(traits->largest) / margin
                           : sqrt(smallest) * margin;
}

static void draw(pencil *p, spacing spread, scale size, int a_bands, int b_bands)
{
    latms_draw(p, p->a, (spectrum){spread, 1 / SCALARS[p->type].epsilon, norm_for(p, size)},
               a_bands);
    latms_draw(p, p->b, (spectrum){LOG_UNIFORM, 10, 1}, b_bands);
}

#define TYPE_CASE(name, ...)                                                                       \
    static void make_##name(pencil *p)                                                             \
    {                                                                                              \
        draw(p, __VA_ARGS__);                                                                      \
    }                                                                                              \
    PENCIL_CASE(name, make_##name)

TYPE_CASE(diagonal_evenly_spaced, EVEN, UNIT, 0, DENSE)
TYPE_CASE(diagonal_geometric, GEOMETRIC, UNIT, 0, DENSE)
TYPE_CASE(diagonal_clustered, ONE_LARGE, UNIT, 0, DENSE)
TYPE_CASE(diagonal_large, EVEN, LARGE, 0, DENSE)
TYPE_CASE(diagonal_small, EVEN, SMALL, 0, DENSE)
TYPE_CASE(dense_evenly_spaced, EVEN, UNIT, DENSE, DENSE)
TYPE_CASE(dense_geometric, GEOMETRIC, UNIT, DENSE, DENSE)
TYPE_CASE(dense_one_large, ONE_LARGE, UNIT, DENSE, DENSE)
TYPE_CASE(dense_one_small, ONE_SMALL, UNIT, DENSE, DENSE)
TYPE_CASE(dense_log_uniform, LOG_UNIFORM, UNIT, DENSE, DENSE)
TYPE_CASE(dense_large, EVEN, LARGE, DENSE, DENSE)
TYPE_CASE(dense_small, EVEN, SMALL, DENSE, DENSE)
TYPE_CASE(bands_1_and_1, EVEN, UNIT, 1, 1)
TYPE_CASE(bands_2_and_1, EVEN, UNIT, 2, 1)
TYPE_CASE(bands_2_and_2, EVEN, UNIT, 2, 2)
TYPE_CASE(bands_3_and_1, EVEN, UNIT, 3, 1)
TYPE_CASE(bands_3_and_2, EVEN, UNIT, 3, 2)
TYPE_CASE(bands_3_and_3, EVEN, UNIT, 3, 3)

GROUP(lapack_types, CASE(diagonal_evenly_spaced), CASE(diagonal_geometric),
      CASE(diagonal_clustered), CASE(diagonal_large), CASE(diagonal_small),
      CASE(dense_evenly_spaced), CASE(dense_geometric), CASE(dense_one_large),
      CASE(dense_one_small), CASE(dense_log_uniform), CASE(dense_large), CASE(dense_small),
      CASE(bands_1_and_1), CASE(bands_2_and_1), CASE(bands_2_and_2), CASE(bands_3_and_1),
      CASE(bands_3_and_2), CASE(bands_3_and_3))
