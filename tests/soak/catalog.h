/* The jobs that clients draw from, each with the bits that it gave when it ran alone. */
#ifndef TESTS_SOAK_CATALOG_H
#define TESTS_SOAK_CATALOG_H

#include "tests/support/pencil.h"

/* A solve's arrays are A, B and the eigenvalues. An add's are its two terms and their sum. */
enum { ARRAY_A, ARRAY_B, ARRAY_OUT, ARRAYS };

typedef struct recipe {
    char name[96];
    bool is_add;
    eigmux_type type;
    int n, members, itype;
    char jobz, uplo;
    int status;           /* the right one, which is not 0 for a spoiled B */
    size_t bytes[ARRAYS]; /* B has none in a standard problem */
    void *before[ARRAYS], *after[ARRAYS];
} recipe;

enum { RECIPES = 120 };

/* By growing size. */
typedef struct catalog {
    recipe recipes[RECIPES];
} catalog;

/* Sends each job to the daemon by itself, and ends the program unless its answer is accurate. */
void catalog_create(catalog *c, int largest_order, uint64_t seed);
/* Mostly small ones. */
const recipe *catalog_draw(const catalog *c, uint64_t *random);

static inline int random_below(uint64_t *state, int bound)
{
    return (int)(random_bits(state) % (uint64_t)bound);
}

#endif
