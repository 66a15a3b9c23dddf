/* Solves one problem after another until its input ends. Says when each new daemon has answered. */
#include <eigmux.h>
#include <err.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>

enum { N = 100 };

int main(void)
{
    static double a[N][N], b[N][N], w[N];
    for (int64_t epoch = 0; poll(&(struct pollfd){.events = POLLIN}, 1, 0) == 0;) {
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++) {
                a[j][i] = 1;
                b[j][i] = i == j ? 2 : 0;
            }
        eigmux_status_info status = {.size = sizeof status};
        if (eigmux_dsygvd(NULL, 1, 'V', 'L', N, *a, N, *b, N, w) || eigmux_status(NULL, &status))
            errx(1, "%s", eigmux_last_error());
        if (!(fabs(w[N - 1] - N / 2.0) < 1e-12))
            errx(1, "the largest eigenvalue is %.17g", w[N - 1]);
        if (status.epoch != epoch && (puts("a new daemon") < 0 || fflush(stdout) != 0))
            err(1, "stdout");
        epoch = status.epoch;
    }
    return 0;
}
