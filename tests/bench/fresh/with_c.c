#include "client/eigmux.h"

int solve_pencil(int n, double *a, double *b, double *w);

int solve_pencil(int n, double *a, double *b, double *w)
{
    return eigmux_dsygvd(NULL, 1, 'V', 'L', n, a, n, b, n, w);
}
