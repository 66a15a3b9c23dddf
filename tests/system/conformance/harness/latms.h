/* Hermitian matrices with a chosen spectrum, from LAPACK's generator ?latms. */
#ifndef CONFORMANCE_LATMS_H
#define CONFORMANCE_LATMS_H

#include "tests/support/pencil.h"

/* Its MODE. */
typedef enum spacing { ONE_LARGE = 1, ONE_SMALL, GEOMETRIC, EVEN, LOG_UNIFORM } spacing;

typedef struct spectrum {
    spacing spread;
    double condition, norm;
} spectrum;

enum { DENSE = INT32_MAX };

/* Replaces p->a, whose eigenvalues get random signs, or p->b, whose are positive. `bands` is the
 * number of diagonals below the main one. */
void latms_draw(const pencil *p, void *matrix, spectrum wanted, int bands);

#endif
