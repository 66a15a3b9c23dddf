/* The LAPACK-shaped routines, under the names that a Fortran compiler gives to external
 * procedures, so that they link with or without the module. The lengths of jobz and uplo, which
 * Fortran callers append and C callers may not, are never read. */
#include "client/eigmux.h"
#include "fortran/failure.h"

static void clear_infos(int *info, int count)
{
    for (int member = 0; member < count; member++)
        info[member] = 0;
}

/* A negative count has no members, so its refusal goes into the first element. */
static void settle_batch(int status, int *info, int count)
{
    if (count < 0)
        *info = status;
    failure_spread(failure_settle(status), info, count);
}

/* The arrays pass through untouched, so their type does not matter here. */
#define DEFINE_ROUTINES(name)                                                                      \
    one_problem name##_;                                                                           \
    void name##_(const int *itype, const char *jobz, const char *uplo, const int *n, void *a,      \
                 const int *lda, void *b, const int *ldb, void *w, int *info)                      \
    {                                                                                              \
        *info = failure_settle(name(NULL, *itype, *jobz, *uplo, *n, a, *lda, b, *ldb, w));         \
    }                                                                                              \
    batch name##_batched_;                                                                         \
    void name##_batched_(const int *itype, const char *jobz, const char *uplo, const int *n,       \
                         void *a, void *b, void *w, const int *count, int *info)                   \
    {                                                                                              \
        clear_infos(info, *count);                                                                 \
        int status = name##_batched(NULL, *itype, *jobz, *uplo, *n, a, b, w, *count, info);        \
        settle_batch(status, info, *count);                                                        \
    }

typedef void one_problem(const int *, const char *, const char *, const int *, void *, const int *,
                         void *, const int *, void *, int *);
typedef void batch(const int *, const char *, const char *, const int *, void *, void *, void *,
                   const int *, int *);

DEFINE_ROUTINES(eigmux_ssygvd)
DEFINE_ROUTINES(eigmux_dsygvd)
DEFINE_ROUTINES(eigmux_chegvd)
DEFINE_ROUTINES(eigmux_zhegvd)
