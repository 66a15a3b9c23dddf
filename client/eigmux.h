/* libeigmux: symmetric eigenproblems and vector adds, served by eigmuxd. See docs/c.md.
 *
 * A function that returns int gives 0, LAPACK's INFO or an EIGMUX_E* status; after a non-zero
 * result, eigmux_last_error() says why. Wherever `mux` is NULL, the calling thread's own
 * connection is used, and opened at first use. Matrices are column-major. */
#ifndef EIGMUX_H
#define EIGMUX_H

#include "eigmux_types.h"

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> eigmux_complex64;
typedef std::complex<double> eigmux_complex128;
extern "C" {
#else
typedef float _Complex eigmux_complex64;
typedef double _Complex eigmux_complex128;
#endif

typedef struct eigmux eigmux;
typedef struct eigmux_job eigmux_job;
typedef struct eigmux_buffer eigmux_buffer;

/* Connections */

/* A NULL path is the default socket. Returns NULL on failure. */
eigmux *eigmux_connect(const char *socket_path);
/* Cancels and awaits the connection's jobs, each of which still needs its eigmux_wait.
 * NULL closes the calling thread's own connection, if it has one. */
void eigmux_close(eigmux *mux);

/* This thread's last failure: as a sentence, and as the status that it had. */
const char *eigmux_last_error(void);
int eigmux_last_status(void);
/* The route that served this thread's last solve or add, such as "cusolver"; "" if none did. */
const char *eigmux_last_route(void);

/* The daemon and its devices, which are numbered from 0 */

enum { EIGMUX_ANY_DEVICE = -1 };

int eigmux_status(eigmux *mux, eigmux_status_info *status);
/* This user's connected processes; everyone's for root and the daemon's user. Set the `size` of the
 * first entry. *count may exceed `room`, which may be 0. */
int eigmux_clients(eigmux *mux, eigmux_client_info *clients, size_t room, size_t *count);
int eigmux_device_count(eigmux *mux, int *count);
int eigmux_device(eigmux *mux, int device, eigmux_device_info *info);
/* Chooses where this connection's jobs run and its device buffers are allocated. */
int eigmux_set_device(eigmux *mux, int device);

/* Memory, which belongs to the process and works from any of its threads */

/* Host memory that the GPU reads and writes directly: aligned to 256 bytes, not cleared.
 * Needs no daemon. Returns NULL on failure. */
void *eigmux_alloc(size_t bytes);
void eigmux_free(void *memory);

/* Device memory, zero at first. Offsets and sizes are in bytes. */
int eigmux_buffer_alloc(eigmux *mux, size_t bytes, eigmux_buffer **buffer);
int eigmux_buffer_upload(eigmux *mux, eigmux_buffer *buffer, size_t offset, const void *host,
                         size_t bytes);
int eigmux_buffer_download(eigmux *mux, eigmux_buffer *buffer, size_t offset, void *host,
                           size_t bytes);
size_t eigmux_buffer_size(const eigmux_buffer *buffer);
void eigmux_buffer_free(eigmux_buffer *buffer);

/* An array on the host or in a device buffer. With neither set, it is absent. */
typedef struct eigmux_array {
    void *host;
    eigmux_buffer *buffer;
    int64_t offset; /* bytes into `buffer` */
    int64_t ld;     /* elements from one column to the next; 0: n */
    int64_t stride; /* elements from one member of a batch to the next; 0: back to back */
} eigmux_array;

/* Eigenproblems */

#define EIGMUX_ON_DEVICE(device) ((device) + 1)

/* Set `size`, and leave at zero whatever should have its default. The inputs `a` and `b` are
 * written only where an output names the same array. */
typedef struct eigmux_problem {
    size_t size; /* sizeof(eigmux_problem) */
    eigmux_type type;
    int itype;  /* 1 (default): A x = λ B x; 2: A B x = λ x; 3: B A x = λ x */
    char jobz;  /* 'N' or 'V'; by default 'V' if `vectors` is present */
    char uplo;  /* the triangle that is read: 'L' (default) or 'U' */
    char range; /* 'A' (default): all; 'I': il to iu, from 1; 'V': those in (vl, vu] */
    int device; /* EIGMUX_ON_DEVICE(k); by default the connection's */
    int64_t n;
    int64_t count; /* members of a batch; by default one problem */
    eigmux_array a;
    eigmux_array b;       /* absent: the standard problem A x = λ x */
    eigmux_array w;       /* out: the eigenvalues, ascending, in the real type */
    eigmux_array vectors; /* out; absent with jobz 'V': over `a` */
    eigmux_array factor;  /* out: B's Cholesky factor, in the `uplo` triangle; absent: unwanted */
    int64_t il, iu;
    double vl, vu;
    double deadline; /* seconds from the call; by default none */
    int *info;       /* out, optional: each member's result */
    int64_t *found;  /* out, optional: how many eigenvalues each member has in the range */
    /* Optional. Called about once a second for a connection's oldest job, from within whichever
     * call is waiting on that connection. It must not call libeigmux. */
    void (*on_progress)(void *context, const char *stage, int percent);
    void *context;
} eigmux_problem;

int eigmux_solve(eigmux *mux, eigmux_problem *problem);
/* The problem is copied, but its arrays must be left alone until eigmux_wait returns.
 * On failure *job is NULL. */
int eigmux_submit(eigmux *mux, eigmux_problem *problem, eigmux_job **job);
/* Returns what eigmux_solve would have, and frees the job. Any thread may call it. */
int eigmux_wait(eigmux_job *job);

/* LAPACK's routines without their workspace: the vectors are left in a, and B's factor in b. */
int eigmux_ssygvd(eigmux *mux, int itype, char jobz, char uplo, int n, float *a, int lda, float *b,
                  int ldb, float *w);
int eigmux_dsygvd(eigmux *mux, int itype, char jobz, char uplo, int n, double *a, int lda,
                  double *b, int ldb, double *w);
int eigmux_chegvd(eigmux *mux, int itype, char jobz, char uplo, int n, eigmux_complex64 *a, int lda,
                  eigmux_complex64 *b, int ldb, float *w);
int eigmux_zhegvd(eigmux *mux, int itype, char jobz, char uplo, int n, eigmux_complex128 *a,
                  int lda, eigmux_complex128 *b, int ldb, double *w);

/* The same for `count` problems packed back to back. `info` gets each one's result, and may be
 * NULL; the first that is not zero is returned. */
int eigmux_ssygvd_batched(eigmux *mux, int itype, char jobz, char uplo, int n, float *a, float *b,
                          float *w, int count, int *info);
int eigmux_dsygvd_batched(eigmux *mux, int itype, char jobz, char uplo, int n, double *a, double *b,
                          double *w, int count, int *info);
int eigmux_chegvd_batched(eigmux *mux, int itype, char jobz, char uplo, int n, eigmux_complex64 *a,
                          eigmux_complex64 *b, float *w, int count, int *info);
int eigmux_zhegvd_batched(eigmux *mux, int itype, char jobz, char uplo, int n, eigmux_complex128 *a,
                          eigmux_complex128 *b, double *w, int count, int *info);

/* Vector adds: c = a + b. c may be a or b, but may not overlap them otherwise. */

int eigmux_add(eigmux *mux, eigmux_type type, size_t n, const eigmux_array *a,
               const eigmux_array *b, const eigmux_array *c);
int eigmux_iadd(eigmux *mux, size_t n, const int32_t *a, const int32_t *b, int32_t *c);
int eigmux_sadd(eigmux *mux, size_t n, const float *a, const float *b, float *c);
int eigmux_dadd(eigmux *mux, size_t n, const double *a, const double *b, double *c);

#ifdef __cplusplus
}
#endif

#endif
