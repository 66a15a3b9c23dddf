/* The launchers of our own eigensolver's kernels, which need compute capability 9.0. */
#ifndef DAEMON_CUDA_KERNELS_HOPPER_H
#define DAEMON_CUDA_KERNELS_HOPPER_H

#include "daemon/cuda/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    FUSED_MAX_ORDER = 64,
    SWEEP_MAX_ROWS = 256,
    LEAF_MAX_ORDER = 64,
};

/* Solves `count` problems whole, from and to the client's arrays. The verdicts must start as zeros:
 * to spare the link, a success is written only for a range by value. */
cudaError_t fused_solve(const request *r, const view arrays[SLOTS], int count, verdict *verdicts,
                        cudaStream_t stream);

/* A product with the triangle of F on and below its diagonal, or on and above it, or with that
 * triangle's inverse. */
typedef struct sweep {
    eigmux_type type;
    bool below, inverse;
    int rows, columns, count;
    view f; /* each column is aligned to 16 bytes, and can be read up to a multiple of them */
    view x; /* in and out */
    /* Optional, for an inverse: the inverses of the diagonal. Otherwise F's is used, and real. */
    view pivots;
} sweep;

cudaError_t sweep_run(const sweep *s, cudaStream_t stream);

/* C = Q T Qᴴ, with Q = H₀ H₁ ⋯ and Hₖ = I − τₖ vₖ vₖᴴ. The vectors have `ld` entries a problem. */
typedef struct reduction {
    void *v; /* NULL, or like p->a and zeros at first: column k gets vₖ, which is 1 in row k + 1 */
    void *tau;     /* n − 1 of them */
    double *d, *e; /* T, scaled as scaling_of says; zeros for a problem that has failed */
    char *scratch;
} reduction;

bool tridiagonal_fits(eigmux_type type, int n, int multiprocessors);
size_t tridiagonal_scratch_bytes(eigmux_type type, int n);
/* Destroys C, which must be whole and surveyed. */
cudaError_t tridiagonal_reduce(const pencils *p, const reduction *r, cudaStream_t stream);

/* Takes the reflectors in blocks of SWEEP_MAX_ROWS. Column k of `out` gets the products of vₖ with
 * those before it in its block. */
cudaError_t reflectors_gram(const pencils *p, const reduction *r, view out, cudaStream_t stream);

/* Divide and conquer halves a problem `levels` times, down to leaves of order `leaf`. A matrix of
 * one level has a column for each row of a block on the diagonal; all blocks of all problems are
 * stacked, `leaf << levels` rows to a problem, with zeros past its n. */
typedef struct division {
    int leaf, levels;
    const double *d, *e;
    char *state; /* division_state_bytes for each row */
} division;

size_t division_state_bytes(void);
/* `vectors` is NULL where only eigenvalues are wanted. */
cudaError_t division_solve_leaves(const pencils *p, const division *dc, double *vectors,
                                  cudaStream_t stream);
/* Finds the roots that merge pairs into blocks of order `leaf << level`. */
cudaError_t division_merge(const pencils *p, const division *dc, int level, cudaStream_t stream);
/* Ends the merge, and can be repeated. A block's wanted vectors are its halves' times `update`. */
cudaError_t division_form(const pencils *p, const division *dc, int level, double *update,
                          window wanted, cudaStream_t stream);
/* Converts the eigenvalues into p->w, and the given vectors into their columns of p->a. */
cudaError_t division_deliver(const pencils *p, const division *dc, const double *vectors,
                             window given, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
