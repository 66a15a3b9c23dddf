/* Preloaded into a daemon, it stands for a library that is silently wrong: a symmetric pencil's
 * third eigenvalue comes back a little too large. */
#include <dlfcn.h>
#include <stddef.h>

typedef void routine(const int *itype, const char *jobz, const char *uplo, const int *n, double *a,
                     const int *lda, double *b, const int *ldb, double *w, double *work,
                     const int *lwork, int *iwork, const int *liwork, int *info, size_t, size_t);
routine dsygvd_;

void dsygvd_(const int *itype, const char *jobz, const char *uplo, const int *n, double *a,
             const int *lda, double *b, const int *ldb, double *w, double *work, const int *lwork,
             int *iwork, const int *liwork, int *info, size_t jobz_length, size_t uplo_length)
{
    routine *real = dlsym(dlopen("liblapack.so.3", RTLD_NOW), "dsygvd_");
    real(itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, iwork, liwork, info, jobz_length,
         uplo_length);
    if (*n > 2 && *lwork > 0)
        w[2] += 1e-10;
}
