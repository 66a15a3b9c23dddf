/* Decimal numbers as C, Python, MATLAB and Fortran print them. */
#ifndef CLI_DECIMAL_H
#define CLI_DECIMAL_H

#include "client/cli/source.h"

typedef struct decimal {
    double value; /* correctly rounded; infinite if it overflows */
    size_t fraction_digits, exponent_digits;
} decimal;

/* Call it before decimal_parse, from any thread. */
void decimal_prepare(void);
/* Reads the number that `text` starts with, and returns its end; NULL if there is none. */
const char *decimal_parse(span text, decimal *number);

#endif
