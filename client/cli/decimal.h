/* Decimal numbers as C, Python, MATLAB and Fortran print them. */
#ifndef CLI_DECIMAL_H
#define CLI_DECIMAL_H

#include "client/cli/source.h"

typedef struct decimal {
    double value; /* correctly rounded; infinite if it overflows */
    size_t fraction_digits, exponent_digits;
} decimal;

/* Call it before the other two, from any thread. */
void decimal_prepare(void);
/* Reads the number that `text` starts with, and returns its end; NULL if there is none. */
const char *decimal_parse(span text, decimal *number);

enum { DECIMAL_PRINTED_BYTES = 32 };
/* Like %e with `digits` digits in all, from 2 to 17, but the last may be rounded the other way when
 * the rest is within 1% of a half. 17 still give the same bits back. Returns the text's end. */
char *decimal_print(char out[DECIMAL_PRINTED_BYTES], double value, int digits);

#endif
