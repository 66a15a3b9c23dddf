#include "client/cli/matrix.h"

#include "client/cli/element.h"
#include "client/cli/memory.h"

#include <stdlib.h>

bool matrix_alloc(matrix *m, eigmux_type type, int64_t n, int64_t columns)
{
    void *data = memory_zeroed((size_t)(n * columns), element_bytes(type));
    *m = data ? (matrix){type, n, columns, data} : (matrix){0};
    return data != NULL;
}

bool matrix_convert(matrix *m, eigmux_type type)
{
    if (m->type == type)
        return true;
    matrix converted;
    if (!matrix_alloc(&converted, type, m->n, m->columns))
        return false;
    for (int64_t k = 0; k < m->n * m->columns; k++)
        element_set(type, converted.data, k, element_get(m->type, m->data, k));
    matrix_free(m);
    *m = converted;
    return true;
}

size_t matrix_bytes(const matrix *m)
{
    return (size_t)(m->n * m->columns) * element_bytes(m->type);
}

void matrix_free(matrix *m)
{
    free(m->data);
    *m = (matrix){0};
}
