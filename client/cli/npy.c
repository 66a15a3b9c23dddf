#include "client/cli/npy.h"

#include "client/cli/element.h"
#include "client/cli/hermitian.h"
#include "client/cli/parallel.h"

#include <stdlib.h>
#include <string.h>

/* NumPy itself reads no longer header. */
enum { MAX_HEADER_BYTES = 10000 };

typedef struct dtype {
    const char *code; /* its first letter is the kind */
    size_t bytes;
    eigmux_type type; /* what it is read as */
} dtype;

static const dtype dtypes[] = {
    {"f8", 8, EIGMUX_FLOAT64},      {"f4", 4, EIGMUX_FLOAT32},   {"f2", 2, EIGMUX_FLOAT32},
    {"c16", 16, EIGMUX_COMPLEX128}, {"c8", 8, EIGMUX_COMPLEX64}, {"b1", 1, EIGMUX_FLOAT64},
    {"i8", 8, EIGMUX_FLOAT64},      {"i4", 4, EIGMUX_FLOAT64},   {"i2", 2, EIGMUX_FLOAT64},
    {"i1", 1, EIGMUX_FLOAT64},      {"u8", 8, EIGMUX_FLOAT64},   {"u4", 4, EIGMUX_FLOAT64},
    {"u2", 2, EIGMUX_FLOAT64},      {"u1", 1, EIGMUX_FLOAT64},
};

typedef struct array {
    dtype dtype;
    char order; /* '<' or '>' */
    int64_t n;
    span data;
    void *entries; /* where the data goes */
} array;

static inline uint64_t load_unsigned(const char *at, size_t bytes, char order)
{
    uint64_t value = 0;
    memcpy(&value, at, bytes);
    return order == '>' ? be64toh(value) >> (64 - 8 * bytes) : le64toh(value);
}

static bool split_file(const source *file, char header[MAX_HEADER_BYTES + 1], span *data)
{
    span rest = {file->bytes.at + strlen(NPY_MAGIC), file->bytes.end};
    if (span_size(rest) < 6)
        return source_refuse(file, NULL, "cut short in the .npy header");
    int version = (uint8_t)rest.at[0];
    if (version < 1 || version > 3)
        return source_refuse(file, NULL, ".npy format version %d is unknown", version);
    size_t length_bytes = version == 1 ? 2 : 4;
    size_t length = load_unsigned(rest.at + 2, length_bytes, '<');
    rest.at += 2 + length_bytes;
    if (length > span_size(rest))
        return source_refuse(file, NULL, "cut short in the .npy header");
    if (length > MAX_HEADER_BYTES)
        return source_refuse(file, NULL, "a .npy header of %zu bytes is too long", length);
    memcpy(header, rest.at, length);
    header[length] = '\0';
    *data = (span){rest.at + length, rest.end};
    return true;
}

/* The header is a Python dictionary. Gives the text from a key's value on; "" if it is absent. */
static const char *find_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": ");
}

static bool refuse_header(const source *file, const char *key)
{
    return source_refuse(file, NULL, "the .npy header has no valid '%s'", key);
}

static bool parse_dtype(const source *file, const char *text, array *a)
{
    if (*text == '\0')
        return refuse_header(file, "descr");
    span code = {text + (strchr("<>|=", *text) != NULL), text + strcspn(text, "'\"")};
    a->order = (char)(*text == '<' || *text == '>' ? *text : NPY_NATIVE_ORDER);
    for (size_t k = 0; k < sizeof dtypes / sizeof *dtypes; k++) {
        a->dtype = dtypes[k];
        if (span_size(code) == strlen(a->dtype.code) && span_starts_with(code, a->dtype.code))
            return true;
    }
    return source_refuse(file, NULL,
                         "its dtype (%s) cannot be read: save a dense array of float64, float32, "
                         "complex128, complex64 or integers",
                         *text == '['      ? "structured"
                         : *code.at == 'O' ? "Python objects, such as a sparse matrix"
                                           : span_excerpt(code).text);
}

static bool parse_order(const source *file, const char *text, bool *row_major)
{
    *row_major = strncmp(text, "False", 5) == 0;
    return *row_major || strncmp(text, "True", 4) == 0 || refuse_header(file, "fortran_order");
}

/* Python 2 wrote an L after long integers. */
static bool parse_shape(const source *file, const char *text, array *a)
{
    if (*text != '(')
        return refuse_header(file, "shape");
    double sizes[2] = {0};
    int rank = 0;
    const char *p = text + 1;
    for (; *(p += strspn(p, " ,L")) != ')'; rank++) {
        size_t digits = strspn(p, "0123456789");
        if (digits == 0)
            return refuse_header(file, "shape");
        if (rank < 2)
            sizes[rank] = strtod(p, NULL);
        p += digits;
    }
    if (rank != 2)
        return source_refuse(file, NULL, "an array of shape %s is not a square matrix",
                             span_excerpt((span){text, p + 1}).text);
    if (!source_check_shape(file, NULL, sizes[0], sizes[1], a->dtype.type))
        return false;
    a->n = (int64_t)sizes[0];
    return true;
}

static bool check_size(const source *file, const array *a)
{
    size_t found = span_size(a->data), needed = (size_t)(a->n * a->n) * a->dtype.bytes;
    if (found < needed)
        return source_refuse(file, NULL, "cut short: it holds %zu of its %zu bytes of data", found,
                             needed);
    if (found > needed)
        return source_refuse(file, NULL, "%zu bytes of more data after the array%s", found - needed,
                             span_starts_with((span){a->data.at + needed, a->data.end}, NPY_MAGIC)
                                 ? ": save each array in a file of its own"
                                 : "");
    return true;
}

static double half_to_double(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 0x1f), fraction = (int)(bits & 0x3ff);
    double size = exponent ? ldexp(0x400 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 0x1f)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static inline double load_real(const char *at, char kind, size_t bytes, char order)
{
    uint64_t bits = load_unsigned(at, bytes, order);
    if (kind == 'u' || kind == 'b')
        return (double)bits;
    if (kind == 'i') {
        uint64_t sign = 1ULL << (8 * bytes - 1) % 64;
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (bytes == 2)
        return half_to_double(bits);
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return bytes == 4 ? narrow.value : wide.value;
}

/* Real and imaginary parts count as numbers of their own, of `bytes` each. */
__attribute__((always_inline)) static inline void load_numbers(array a, int64_t first, int64_t last,
                                                               size_t bytes)
{
    const eigmux_type real = element_type(false, element_is_single(a.dtype.type));
    const char kind = *a.dtype.code;
    for (int64_t k = first; k < last; k++)
        element_set(real, a.entries, k, load_real(a.data.at + k * bytes, kind, bytes, a.order));
}

static void load_part(void *context, int part, int parts)
{
    const array *a = context;
    const int width = element_is_complex(a->dtype.type) ? 2 : 1;
    const int64_t count = a->n * a->n * width;
    const int64_t first = count * part / parts, last = count * (part + 1) / parts;
    const size_t bytes = a->dtype.bytes / width;
    if (a->order == NPY_NATIVE_ORDER && strchr("fc", *a->dtype.code) &&
        a->dtype.bytes == element_bytes(a->dtype.type))
        memcpy((char *)a->entries + first * bytes, a->data.at + first * bytes,
               (last - first) * bytes);
    else if (bytes == 8) /* a constant size makes each load one instruction */
        load_numbers(*a, first, last, 8);
    else if (bytes == 4)
        load_numbers(*a, first, last, 4);
    else if (bytes == 2)
        load_numbers(*a, first, last, 2);
    else
        load_numbers(*a, first, last, 1);
}

bool npy_parse(const source *file, matrix *m)
{
    char header[MAX_HEADER_BYTES + 1] = "";
    array a = {0};
    bool row_major;
    if (!split_file(file, header, &a.data) || !parse_dtype(file, find_value(header, "descr"), &a) ||
        !parse_order(file, find_value(header, "fortran_order"), &row_major) ||
        !parse_shape(file, find_value(header, "shape"), &a) || !check_size(file, &a))
        return false;
    if (!matrix_alloc(m, a.dtype.type, a.n, a.n))
        return source_out_of_memory(file);
    a.entries = m->data;
    parallel_run(parallel_parts(span_size(a.data)), load_part, &a);
    return hermitian_complete(file, m, row_major);
}
