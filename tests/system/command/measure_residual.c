/* measure_residual ITYPE N COLUMNS real|complex: prints the command's residual of the solution on
 * stdin, which is A, B, X and the values as raw doubles. */
#include "client/cli/residual.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool take(matrix *m, eigmux_type type, int64_t n, int64_t columns)
{
    return matrix_alloc(m, type, n, columns) && fread(m->data, matrix_bytes(m), 1, stdin) == 1;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    solution s = {.itype = (int)strtol(argv[1], NULL, 10)};
    int64_t n = strtol(argv[2], NULL, 10), columns = strtol(argv[3], NULL, 10);
    eigmux_type type = strcmp(argv[4], "real") == 0 ? EIGMUX_FLOAT64 : EIGMUX_COMPLEX128;
    matrix values = {0};
    bool done = take(&s.a, type, n, n) && take(&s.b, type, n, n) &&
                take(&s.vectors, type, n, columns) && take(&values, EIGMUX_FLOAT64, columns, 1);
    s.values = values.data;
    residual r;
    done = done && residual_consume(&s, &r) && printf("%.17g\n", r.value) > 0;
    solution_free_matrices(&s);
    matrix_free(&values);
    return !done;
}
