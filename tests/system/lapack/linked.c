/* A C program that is linked with the drop-in ahead of LAPACK and calls nothing else of it. It
 * passes no string lengths, traps floating-point exceptions, and solves again in a forked child
 * and on several threads. It prints nothing, and exits with 0 if every answer is right. */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void dsygv_(const int *itype, const char *jobz, const char *uplo, const int *n, double *a,
            const int *lda, double *b, const int *ldb, double *w, double *work, const int *lwork,
            int *info);

enum { N = 100, LWORK = 3 * N - 1, THREADS = 4 };

/* A is all ones plus the identity and B is twice the identity, so λ is 1/2 or (N + 1)/2. */
static void *solve(void *unused)
{
    double a[N * N], b[N * N], w[N], work[LWORK];
    for (int k = 0; k < N * N; k++) {
        a[k] = k % (N + 1) == 0 ? 2 : 1;
        b[k] = k % (N + 1) == 0 ? 2 : 0;
    }
    int info = -1;
    dsygv_(&(int){1}, "v", "u", &(int){N}, a, &(int){N}, b, &(int){N}, w, work, &(int){LWORK},
           &info);
    if (info != 0 || !(fabs(w[0] - 0.5) < 1e-12 && fabs(w[N - 1] - (N + 1) / 2.0) < 1e-12))
        exit(3);
    return unused;
}

int main(void)
{
    const int trapped = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    feenableexcept(trapped);
    errno = 0;
    solve(NULL);
    if (errno != 0 || fegetexcept() != trapped)
        return 4;

    if (fork() == 0) {
        solve(NULL);
        return 0;
    }
    int status = -1;
    wait(&status);
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++)
        pthread_create(&threads[k], NULL, solve, NULL);
    for (int k = 0; k < THREADS; k++)
        pthread_join(threads[k], NULL);
    return status == 0 ? 0 : 5;
}
