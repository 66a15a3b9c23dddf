#include "client/cli/matrix_write.h"

#include "client/cli/decimal.h"
#include "client/cli/element.h"
#include "client/cli/npy.h"

#include <float.h>
#include <string.h>

/* Magic, version and length, and then a header that ends where the data is aligned. */
enum { NPY_PREFIX_BYTES = 10, NPY_HEADER_BYTES = 128 - NPY_PREFIX_BYTES };

enum { BLOCK_BYTES = 1 << 16 };

static int digits_of(eigmux_type type)
{
    return element_is_single(type) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
}

void write_values(FILE *stream, eigmux_type type, const void *values, int64_t count)
{
    for (int64_t k = 0; k < count && !ferror(stream); k++)
        fprintf(stream, "%.*g\n", digits_of(type), creal(element_get(type, values, k)));
}

static char *print_entry(char *out, const matrix *m, int64_t index)
{
    element value = element_get(m->type, m->data, index);
    out = decimal_print(out, creal(value), digits_of(m->type));
    if (element_is_complex(m->type)) {
        *out++ = ' ';
        out = decimal_print(out, cimag(value), digits_of(m->type));
    }
    *out++ = '\n';
    return out;
}

static void write_mtx(FILE *stream, const matrix *m)
{
    fprintf(stream, "%%%%MatrixMarket matrix array %s general\n%lld %lld\n",
            element_is_complex(m->type) ? "complex" : "real", (long long)m->n,
            (long long)m->columns);
    decimal_prepare();
    char block[BLOCK_BYTES + 2 * DECIMAL_PRINTED_BYTES];
    for (int64_t k = 0, count = m->n * m->columns; k < count && !ferror(stream);) {
        char *out = block;
        while (k < count && out < block + BLOCK_BYTES)
            out = print_entry(out, m, k++);
        fwrite(block, 1, (size_t)(out - block), stream);
    }
}

static void write_npy(FILE *stream, const matrix *m)
{
    char header[NPY_HEADER_BYTES];
    snprintf(header, sizeof header,
             "{'descr': '%c%c%zu', 'fortran_order': True, 'shape': (%lld, %lld), }",
             NPY_NATIVE_ORDER, element_is_complex(m->type) ? 'c' : 'f', element_bytes(m->type),
             (long long)m->n, (long long)m->columns);
    fprintf(stream, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, NPY_HEADER_BYTES, 0, NPY_HEADER_BYTES - 1,
            header);
    fwrite(m->data, 1, matrix_bytes(m), stream);
}

matrix_writer *matrix_writer_for(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (ending && strcasecmp(ending, ".npy") == 0)
        return write_npy;
    return ending && strcasecmp(ending, ".mtx") == 0 ? write_mtx : NULL;
}
