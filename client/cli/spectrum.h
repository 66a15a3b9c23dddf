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

/* Sets the range of a problem whose order is known, and gives the room that its results need. */
bool spectrum_apply(const spectrum *s, eigmux_problem *problem, int64_t *room);

#endif
