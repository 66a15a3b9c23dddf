/* A view in the form that libeigmux takes: the array itself where its layout allows, and
 * otherwise a packed copy. */
#ifndef FORTRAN_OPERAND_H
#define FORTRAN_OPERAND_H

#include "fortran/view.h"

typedef enum operand_layout {
    OPERAND_PACKED,  /* no gaps at all */
    OPERAND_VECTORS, /* (n) or (n, count): gaps between members only */
    OPERAND_MATRICES /* (n, m) or (n, m, count): gaps between columns and between members */
} operand_layout;

typedef struct operand {
    eigmux_array array;
    view original;
    char *copy;
} operand;

/* An output is copied in too, so that whatever libeigmux does not write is kept. */
int operand_open(operand *self, const view *array, const char *name, operand_layout layout);

/* Each ends an operand, which may also be all zeros or have failed to open. */
void operand_close_input(operand *self);
void operand_close_output(operand *self);

#endif
