/* Adds two vectors of ints. Build it with: gcc add.c $(pkg-config --cflags --libs eigmux) */
#include <eigmux.h>

#include <stdio.h>

enum { N = 1000 };

int main(void)
{
    int32_t a[N], b[N], c[N];
    for (int i = 0; i < N; i++) {
        a[i] = i;
        b[i] = i * i;
    }

    if (eigmux_iadd(NULL, N, a, b, c) != 0) {
        fprintf(stderr, "%s\n", eigmux_last_error());
        return 1;
    }

    int right = 0;
    for (int i = 0; i < N; i++)
        right += c[i] == i * (i + 1);
    printf("%d of %d sums are right (route %s)\n", right, N, eigmux_last_route());
    return right == N ? 0 : 1;
}
