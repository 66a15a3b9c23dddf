/* The launchers of the reduction in two stages, for one problem: C = Q₁ Q₂ T Q₂ᴴ Q₁ᴴ, where Q₁
 * takes C to a band and Q₂ takes the band to tridiagonal form. */
#ifndef DAEMON_CUDA_KERNELS_TWOSTAGE_H
#define DAEMON_CUDA_KERNELS_TWOSTAGE_H

#include "daemon/cuda/kernels/hopper/hopper.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    BAND = 32,        /* diagonals below the main one */
    PASS_SWEEPS = 96, /* of the chase, that one pass over the vectors undoes */
    /* The chase keeps its reflectors in r->v too, above Q₁'s, and needs so many more columns. */
    CHASE_MARGIN = SWEEP_MAX_ROWS,
};

/* A panel's blocks wait for each other, and so must all be resident. So must the chase's. */
bool panel_fits(eigmux_type type, int n, int multiprocessors);
size_t panel_scratch_bytes(eigmux_type type, int n, int multiprocessors);
/* Scales all of C as scaling_of says, and prepares the scratch. */
cudaError_t panel_begin(const pencils *p, const reduction *r, int multiprocessors,
                        cudaStream_t stream);
/* Factors what lies below the band in BAND columns of C as Q R, and leaves R's triangle there. If
 * r->v is not NULL, it and r->tau get the reflectors. */
cudaError_t panel_factor(const pencils *p, const reduction *r, int column, int multiprocessors,
                         cudaStream_t stream);
/* Applies that Q to both sides of the rest of C's lower triangle. Past the next panel's columns,
 * that is put off until the next call. */
cudaError_t rest_update(const pencils *p, const reduction *r, int column, int multiprocessors,
                        cudaStream_t stream);

bool chase_fits(int n, int multiprocessors);
size_t chase_scratch_bytes(eigmux_type type, int n);
/* Reads C's lower band, and writes r->d and r->e, and the reflectors if r->v is not NULL. */
cudaError_t chase_run(const pencils *p, const reduction *r, int multiprocessors,
                      cudaStream_t stream);

size_t diamonds_scratch_bytes(eigmux_type type, int n);
/* So many waves, in order from 0, multiply the vectors by the chase's reflectors. */
int diamonds_waves(const pencils *p);
cudaError_t diamonds_apply(const pencils *p, const reduction *r, int wave_number,
                           cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
