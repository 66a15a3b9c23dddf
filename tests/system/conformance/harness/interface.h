/* The ways to ask for a solve. */
#ifndef CONFORMANCE_INTERFACE_H
#define CONFORMANCE_INTERFACE_H

#include <stdbool.h>

#include "tests/system/conformance/harness/block.h"

enum { ARRAY_A, ARRAY_B, ARRAY_W, ARRAY_VECTORS, ARRAY_FACTOR, ARRAYS };

typedef enum factor_goes { FACTOR_OVER_B, FACTOR_APART, FACTOR_UNWANTED } factor_goes;

typedef struct interface {
    const char *name;
    int (*invoke)(eigmux_problem *problem); /* makes the call that the problem describes */
    place places[ARRAYS];
    bool vectors_apart;
    factor_goes factor;
} interface;

/* The first BATCH_INTERFACES take batches too. */
enum {
    VIA_C,
    VIA_C_SHARED,
    VIA_BUFFERS,
    VIA_SUBMIT,
    BATCH_INTERFACES,
    VIA_FORTRAN_SYGVD = BATCH_INTERFACES,
    VIA_FORTRAN_EIGH,
    INTERFACE_COUNT
};
extern const interface INTERFACES[INTERFACE_COUNT];

/* Each interface in turn as k grows; without B, each of those that take the standard problem. */
const interface *interface_in_turn(int k, bool has_b);
/* eigmux_solve, with every array in one kind of memory and the outputs over the inputs. */
interface interface_general(place where);

#endif
