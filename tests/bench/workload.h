/* The inputs that both sides of a row are given, and the judge of their results. */
#ifndef TESTS_BENCH_WORKLOAD_H
#define TESTS_BENCH_WORKLOAD_H

#include <stdbool.h>

#include "tests/support/pencil.h"

/* A solve's arrays are A, B and the eigenvalues. An add's are its two terms and their sum. */
enum { ARRAY_A, ARRAY_B, ARRAY_OUT, ARRAYS };

/* Every solve is A x = λ B x, or A x = λ x, from the lower triangles. */
enum { SOLVE_ITYPE = 1, SOLVE_UPLO = 'L' };

typedef struct workload_array {
    size_t bytes;
    const void *initial; /* what it holds before a call: for an output, a wrong answer */
    bool is_written;
} workload_array;

typedef struct workload workload;
struct workload {
    eigmux_type type;
    size_t n;
    int count; /* of a solve's pencils, which lie back to back */
    char jobz;
    bool is_standard; /* B is not used */
    int wanted;       /* of a solve's eigenpairs, from the lowest; the rest may hold anything */
    workload_array arrays[ARRAYS];
    /* How many checks have called BLAS, whose threads then spin for a while. */
    int heavy_checks;
    /* `results` has host copies of the written arrays. */
    bool (*check)(workload *work, const void *const results[ARRAYS], bool must_ascend);
    void (*destroy)(workload *work);
};

typedef struct workload_input {
    eigmux_type type;
    size_t n;
    int count;          /* the members of a batch; 0: one problem */
    const char *pencil; /* the name of a stored pencil of that type and order; NULL: random */
    uint64_t seed;
} workload_input;

typedef struct operation {
    const char *routines[EIGMUX_INT32 + 1]; /* by type, for the names of rows */
    workload *(*create)(const workload_input *input);
} operation;

extern const operation SOLVE, SOLVE_VALUES, ADD;
/* For one float64 problem: A x = λ x, and the lowest tenth of a pencil's eigenpairs. */
extern const operation SOLVE_STANDARD, SOLVE_TENTH;

pencil workload_pencil(const workload *work, void *a, void *b);
/* The bytes at the start of an array that a solve defines. */
size_t workload_result_bytes(const workload *work, int array);

/* Whether $EIGMUX_TEST_MATRICES has NAME_A.npy. */
bool pencil_is_stored(const char *name);

/* c = a + b on one core. */
void add_in_loop(eigmux_type type, size_t n, const void *a, const void *b, void *c);

#endif
