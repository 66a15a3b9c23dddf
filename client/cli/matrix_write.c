#include "client/cli/matrix_write.h"

#include "client/cli/decimal.h"
#include "client/cli/element.h"
#include "client/cli/npy.h"
#include "client/cli/parallel.h"

#include <fcntl.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Magic, version and length, and then a header that ends where the data is aligned. */
enum { NPY_PREFIX_BYTES = 10, NPY_HEADER_BYTES = 128 - NPY_PREFIX_BYTES };

/* A block takes far longer to print than a thread does to start. */
enum { BLOCK_ENTRIES = 1 << 16, BLOCK_BYTES = BLOCK_ENTRIES * 2 * DECIMAL_PRINTED_BYTES };

/* Consecutive blocks of a matrix's entries as text, one for each thread. */
typedef struct printing {
    const matrix *m;
    int64_t first;
    char *text;
    size_t sizes[PARALLEL_MAX_PARTS];
} printing;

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

static void print_block(void *context, int part, __attribute__((unused)) int parts)
{
    printing *job = context;
    const matrix m = *job->m;
    const int64_t first = job->first + (int64_t)part * BLOCK_ENTRIES;
    char *start = job->text + (size_t)part * BLOCK_BYTES, *out = start;
    for (int64_t k = first; k < MIN(first + BLOCK_ENTRIES, m.n * m.columns); k++)
        out = print_entry(out, &m, k);
    job->sizes[part] = (size_t)(out - start);
}

static bool write_mtx(FILE *stream, const matrix *m)
{
    fprintf(stream, "%%%%MatrixMarket matrix array %s general\n%lld %lld\n",
            element_is_complex(m->type) ? "complex" : "real", (long long)m->n,
            (long long)m->columns);
    decimal_prepare();
    printing job = {.m = m};
    int parts = parallel_parts(matrix_bytes(m));
    job.text = malloc((size_t)parts * BLOCK_BYTES);
    if (!job.text)
        return false;
    for (; job.first < m->n * m->columns && !ferror(stream);
         job.first += (int64_t)parts * BLOCK_ENTRIES) {
        parallel_run(parts, print_block, &job);
        for (int part = 0; part < parts; part++)
            fwrite(job.text + (size_t)part * BLOCK_BYTES, 1, job.sizes[part], stream);
    }
    free(job.text);
    return !ferror(stream);
}

static bool write_npy(FILE *stream, const matrix *m)
{
    /* A file system fills blocks that it has set aside sooner. Where it cannot, nothing is lost. */
    fallocate(fileno(stream), FALLOC_FL_KEEP_SIZE, 0,
              (off_t)(NPY_PREFIX_BYTES + NPY_HEADER_BYTES + matrix_bytes(m)));
    char header[NPY_HEADER_BYTES];
    snprintf(header, sizeof header,
             "{'descr': '%c%c%zu', 'fortran_order': True, 'shape': (%lld, %lld), }",
             NPY_NATIVE_ORDER, element_is_complex(m->type) ? 'c' : 'f', element_bytes(m->type),
             (long long)m->n, (long long)m->columns);
    fprintf(stream, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, NPY_HEADER_BYTES, 0, NPY_HEADER_BYTES - 1,
            header);
    fwrite(m->data, 1, matrix_bytes(m), stream);
    return !ferror(stream);
}

matrix_writer *matrix_writer_for(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (ending && strcasecmp(ending, ".npy") == 0)
        return write_npy;
    return ending && strcasecmp(ending, ".mtx") == 0 ? write_mtx : NULL;
}
