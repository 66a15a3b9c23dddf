/* Dense pencils with a well-conditioned B, drawn in O(n²) time. */
#ifndef TESTS_BENCH_SPECTRUM_H
#define TESTS_BENCH_SPECTRUM_H

#include "tests/support/pencil.h"

typedef enum spectrum {
    SPECTRUM_RANDOM,    /* that of pencil_random */
    SPECTRUM_REPEATED,  /* eight distinct eigenvalues */
    SPECTRUM_CLUSTERED, /* eight clusters, each about √ε wide */
    SPECTRA
} spectrum;

/* Fills p->a and any p->b, on all cores if they are large. */
void spectrum_draw(spectrum kind, const pencil *p, uint64_t seed);

#endif
