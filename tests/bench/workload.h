/* The inputs that both sides of a row are given, and the judge of their results. */
#ifndef TESTS_BENCH_WORKLOAD_H
#define TESTS_BENCH_WORKLOAD_H

#include <stdbool.h>

#include "tests/bench/spectrum.h"
#include "tests/bench/task.h"

/* A solve's arrays are A, B and the eigenvalues. An add's are its two terms and their sum. */
enum { ARRAY_A, ARRAY_B, ARRAY_OUT, ARRAYS };

typedef struct workload_array {
    size_t bytes;
    const void *initial; /* what it holds before a call: for an output, a wrong answer */
    bool is_written;
} workload_array;

typedef struct workload workload;
struct workload {
    eigmux_type type;
    size_t n;
    size_t ld; /* of A and B, whose rows past n hold NaN */
    int count; /* of a solve's pencils, which lie back to back */
    task task;
    const char *pencil; /* its name, if it is a stored one */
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
    const char *pencil; /* the name of a stored pencil of that type and order; NULL: drawn */
    uint64_t seed;
    spectrum spectrum;
    int padding;      /* rows of A and B past n */
    bool prefers_gpu; /* as the judge, at an order where LAPACK could be asked */
} workload_input;

typedef struct operation {
    const char *routines[EIGMUX_INT32 + 1]; /* by type, for the names of rows */
    workload *(*create)(const workload_input *input);
} operation;

extern const operation SOLVE, SOLVE_VALUES, ADD;
/* For one float64 problem: A x = λ x, and the lowest tenth of a pencil's eigenpairs. */
extern const operation SOLVE_STANDARD, SOLVE_TENTH;

/* A solve of any kind. Returns NULL on failure. */
workload *workload_of_task(const workload_input *input, task t);
/* The bytes at the start of an array that a solve defines. */
size_t workload_result_bytes(const workload *work, int array);
/* Whether a solver that counted `found` eigenvalues in a range by value is right. */
bool workload_has_found(const workload *work, int64_t found);

/* c = a + b on one core. */
void add_in_loop(eigmux_type type, size_t n, const void *a, const void *b, void *c);

#endif
