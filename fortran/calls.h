/* What the module calls. A function that returns int gives a status that is not yet settled. */
#ifndef FORTRAN_CALLS_H
#define FORTRAN_CALLS_H

#include "fortran/view.h"

struct CFI_cdesc_t;
/* `size` is Fortran's SIZE, which tells an empty array from one of assumed size: gfortran may give
 * either a negative extent. */
void descriptor_view(const struct CFI_cdesc_t *array, int64_t size, view *out);

/* The module's type(eigmux_problem). */
typedef struct solve_request {
    view a, b, w, vectors, factor, info, found;
    int itype;
    char uplo, range;
    int device;
    int64_t il, iu;
    double vl, vu;
    double deadline;
} solve_request;

/* The module's type(watcher): the members of eigmux_problem with these names. */
typedef struct watcher {
    void (*on_progress)(void *context, const char *stage, int percent);
    void *context;
} watcher;

typedef struct solve_job solve_job;

int solve_now(eigmux *mux, const solve_request *request, const watcher *w);
/* On failure *job is NULL. */
int solve_submit(eigmux *mux, const solve_request *request, const watcher *w, solve_job **job);
/* Frees the job. */
int solve_wait(solve_job *job);

int add_views(eigmux *mux, const view *a, const view *b, const view *c);

/* Fills `extent`, which has `rank` entries. On failure *memory is NULL. */
int pointer_alloc(int element_bytes, int rank, const view *shape, int64_t *extent, void **memory);

/* Takes either `type` and `shape`, or `mold`. A NULL number is one that the user left out, and
 * numbers count elements. */
int buffer_alloc(eigmux *mux, const int *type, const view *shape, const view *mold, view *buffer);
int buffer_upload(eigmux *mux, const view *buffer, const view *host, const int64_t *offset);
int buffer_download(eigmux *mux, const view *buffer, const view *host, const int64_t *offset);
/* Narrows `buffer` to a part of itself. Bad numbers are refused when that part is used. */
void buffer_narrow(view *buffer, const view *shape, const int64_t *offset, const int64_t *ld,
                   const int64_t *stride);

#endif
