#include "client/cli/matrix_write.h"

#include "client/cli/element.h"
#include "client/cli/npy.h"

#include <float.h>
#include <string.h>

/* Magic, version and length, and then a header that ends where the data is aligned. */
enum { NPY_PREFIX_BYTES = 10, NPY_HEADER_BYTES = 128 - NPY_PREFIX_BYTES };

void write_entries(FILE *stream, eigmux_type type, const void *entries, int64_t count)
{
    int digits = element_is_single(type) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int64_t k = 0; k < count && !ferror(stream); k++) {
        element value = element_get(type, entries, k);
        if (element_is_complex(type))
            fprintf(stream, "%.*g %.*g\n", digits, creal(value), digits, cimag(value));
        else
            fprintf(stream, "%.*g\n", digits, creal(value));
    }
}

static void write_mtx(FILE *stream, const matrix *m)
{
    long long n = m->n;
    fprintf(stream, "%%%%MatrixMarket matrix array %s general\n%lld %lld\n",
            element_is_complex(m->type) ? "complex" : "real", n, n);
    write_entries(stream, m->type, m->data, n * n);
}

static void write_npy(FILE *stream, const matrix *m)
{
    long long n = m->n;
    char header[NPY_HEADER_BYTES];
    snprintf(header, sizeof header,
             "{'descr': '%c%c%zu', 'fortran_order': True, 'shape': (%lld, %lld), }",
             NPY_NATIVE_ORDER, element_is_complex(m->type) ? 'c' : 'f', element_bytes(m->type), n,
             n);
    fprintf(stream, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, NPY_HEADER_BYTES, 0, NPY_HEADER_BYTES - 1,
            header);
    fwrite(m->data, element_bytes(m->type), (size_t)(n * n), stream);
}

matrix_writer *matrix_writer_for(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (ending && strcasecmp(ending, ".npy") == 0)
        return write_npy;
    return ending && strcasecmp(ending, ".mtx") == 0 ? write_mtx : NULL;
}
