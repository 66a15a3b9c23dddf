/* The readers of Matrix Market and .npy files, held to the contract of matrix.h. */
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <string.h>

#include "client/cli/element.h"
#include "client/cli/matrix.h"

/* The linker puts this in the place of memory_total(). A few bytes can describe a sparse matrix
 * that fills the machine, and a small machine keeps each run short. */
double small_memory(void) __asm__("__wrap_memory_total");
double small_memory(void)
{
    return 1 << 20;
}

static void check_hermitian(const matrix *m)
{
    for (int64_t j = 0; j < m->n; j++)
        for (int64_t i = j; i < m->n; i++) {
            const double complex below = element_get(m->type, m->data, i + j * m->n);
            assert(isfinite(creal(below)) && isfinite(cimag(below)));
            assert(element_get(m->type, m->data, j + i * m->n) == conj(below));
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    matrix m;
    char message[MATRIX_MESSAGE_BYTES];
    if (matrix_parse("file", data, size, &m, message))
        check_hermitian(&m);
    else
        assert(!m.data && strstr(message, "file"));
    for (const char *c = message; *c; c++)
        assert((unsigned char)*c >= ' ' || *c == '\n');
    matrix_free(&m);
    return 0;
}
