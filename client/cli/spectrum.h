/* The part of the spectrum that --index or --value asks for. Each function says why if it fails. */
#ifndef CLI_SPECTRUM_H
#define CLI_SPECTRUM_H

#include "client/eigmux.h"

#include <stdbool.h>

typedef struct spectrum {
    char range;          /* as in eigmux_problem; 0 is all */
    int64_t first, last; /* from 1, or from -1 at the top */
    double low, high;
} spectrum;

bool spectrum_parse_index(const char *text, spectrum *s);
bool spectrum_parse_value(const char *text, spectrum *s);

/* The most eigenvalues that it can hold, of a problem of order n. Fails if it lies outside. */
bool spectrum_count(const spectrum *s, int64_t n, int64_t *count);
void spectrum_apply(const spectrum *s, eigmux_problem *problem);

#endif
