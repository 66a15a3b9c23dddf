/* One add on guarded arrays, compared bit for bit with this processor's. */
#ifndef CONFORMANCE_SUM_H
#define CONFORMANCE_SUM_H

#include "tests/system/conformance/harness/block.h"

enum { SUM_TYPE_COUNT = 3, OPERANDS = 3 };
extern const eigmux_type SUM_TYPES[SUM_TYPE_COUNT];

typedef enum aliasing { ALL_APART, C_IS_A, C_IS_B, B_IS_A, ALL_SAME, ALIASINGS } aliasing;

typedef struct sum {
    eigmux_type type;
    size_t n;
    place places[OPERANDS]; /* of a, b and c */
    int skews[OPERANDS];    /* elements past an aligned address */
    aliasing aliasing;
    const void *a, *b; /* NULL: random */
} sum;

size_t sum_element_bytes(eigmux_type type);
/* Goes through eigmux_iadd, eigmux_sadd or eigmux_dadd unless an array is on the device. */
int sum_call(eigmux_type type, size_t n, const eigmux_array arrays[OPERANDS]);
void sum_verify(const sum *s);

#endif
