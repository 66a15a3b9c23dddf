/* Trials of a hard input in every type, with and without vectors. The form and the back end decide
 * which orders and settings are left out. */
#ifndef CONFORMANCE_TRIAL_H
#define CONFORMANCE_TRIAL_H

#include "tests/support/pencil.h"
#include "tests/system/conformance/harness/suite.h"

/* Turns a random pencil into the input. Several threads call it at once. */
typedef void maker(pencil *p);

/* For a maker of A: with B = I, with a general B and without B, at five orders up to about 300. */
void try_matrix(maker *make);
void try_matrix_at(maker *make, int n);
/* For a maker that sets B: with each itype, at the same orders. */
void try_pencil(maker *make);

/* Each defines a case. A LARGE one has an order that takes several of each GPU stage's blocks. */
#define MATRIX_CASE(name, make)                                                                    \
    static void name(void)                                                                         \
    {                                                                                              \
        try_matrix(make);                                                                          \
    }
#define LARGE_MATRIX_CASE(name, make)                                                              \
    static void name(void)                                                                         \
    {                                                                                              \
        try_matrix(make);                                                                          \
        try_matrix_at(make, 600);                                                                  \
    }
#define PENCIL_CASE(name, make)                                                                    \
    static void name(void)                                                                         \
    {                                                                                              \
        try_pencil(make);                                                                          \
    }

#endif
