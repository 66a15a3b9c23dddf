/* The kernels' launchers. Clients' arrays are read and written where they are, in pinned host
 * memory too: a kernel can move just a triangle, and can span separately pinned pieces. */
#ifndef DAEMON_CUDA_KERNELS_H
#define DAEMON_CUDA_KERNELS_H

#include "proto/request.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the stages have found out about one problem. It starts as zeros. */
typedef struct findings {
    double largest;  /* of the standard matrix's components, before it is scaled */
    double shift;    /* added to its diagonal, after scaling */
    int nonfinite;   /* the input */
    int overflowed;  /* the standard matrix or a result */
    int unconverged; /* the eigensolver's INFO */
    int coupled;     /* the standard matrix is not diagonal */
} findings;

/* A run of eigenpairs, numbered from 0 in ascending order. */
typedef struct window {
    int first, count;
} window;

/* The eigenpairs that a request asks for: those of a window whose values are in (above, up_to]. */
typedef struct selection {
    window numbers;
    bool by_value;
    double above, up_to;
} selection;

static inline selection selection_of(const request *r)
{
    const selection s = {{r->range == 'I' ? (int)r->il - 1 : 0, (int)request_wanted(r)},
                         r->range == 'V',
                         r->vl,
                         r->vu};
    return s;
}

/* How a problem ended, and how many eigenpairs were stored. */
typedef struct verdict {
    int32_t info, found;
} verdict;

/* Problems in a workspace. Each matrix has `ld` rows and n columns, and they lie back to back. */
typedef struct pencils {
    eigmux_type type;
    int n, ld, count;
    window vectors; /* those that are computed, into the first columns of `a`; maybe none */
    void *a;        /* A, then the standard matrix C, and in the end the vectors */
    void *b;        /* B, then L with B = L Lᴴ; NULL for the standard problem */
    void *w;        /* C's eigenvalues, as scaled and shifted; `ld` for each problem */
    findings *findings;
    int *minors; /* the factorization's INFO; zeros at first */
} pencils;

typedef enum matrices { MATRIX_A = 1, MATRIX_B = 2, BOTH_MATRICES = 3 } matrices;

/* Makes whole Hermitian matrices of the named triangles, with zeros in the rows past n. */
cudaError_t pencils_load(const pencils *p, const request *r, const view arrays[SLOTS],
                         matrices which, cudaStream_t stream);
/* Makes the upper triangles of `squares` the adjoints of the lower ones. */
cudaError_t pencils_mirror(const pencils *p, void *squares, cudaStream_t stream);
/* Jitters C within rounding, mirrors it, and sets `largest`, `coupled` and `overflowed` from it.
 * Lowers `minors` to the factor's first pivot that is not positive. */
cudaError_t pencils_survey(const pencils *p, cudaStream_t stream);
/* Replaces `a` by its adjoint. */
cudaError_t pencils_flip(const pencils *p, cudaStream_t stream);
/* Fills `pointers` with the address of each problem's B. */
cudaError_t pencils_point(const pencils *p, void **pointers, cudaStream_t stream);
/* Scales C's lower triangle, and perturbs it within rounding, so that cuSOLVER can take it. */
cudaError_t pencils_dither(const pencils *p, cudaStream_t stream);
/* Finds the window that a request selects from the first problem's eigenvalues. */
cudaError_t pencils_select(const pencils *p, const request *r, window *selected,
                           cudaStream_t stream);
/* Writes each problem's verdict, and for a success copies out what the request selects, in exactly
 * ascending order. */
cudaError_t pencils_store(const pencils *p, const request *r, const view arrays[SLOTS],
                          verdict *verdicts, cudaStream_t stream);

typedef struct vectors {
    const char *a, *b;
    char *c;
    size_t n;
    bool on_host; /* some of them are */
} vectors;

cudaError_t vectors_add(const vectors *v, eigmux_type type, cudaStream_t stream);
/* Copies n bytes from a to c. */
cudaError_t vectors_copy(const vectors *v, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
