#include "client/cli/mtx.h"

#include "client/cli/decimal.h"
#include "client/cli/hermitian.h"
#include "client/cli/memory.h"
#include "client/cli/mtx_header.h"
#include "client/cli/numbers.h"
#include "client/cli/pairs.h"

#include <stdlib.h>
#include <string.h>

/* Numbers with this many decimals come from a format, and this many lines show which. */
enum { FORMATTED_DIGITS = 3, MIN_FIXED_LINES = 8, MAX_MODEL_LINES = 64 };

typedef struct entry {
    int64_t row, column; /* from 0 */
    element value;
} entry;

/* Moving a file's numbers to their places in the matrix. */
typedef struct placing {
    const mtx_header *header;
    const numbers *list;
    matrix *m;
    size_t repeats;
    bool lists_both; /* an entry, and the mirror image that it implies */
} placing;

static size_t entry_width(const mtx_header *header)
{
    return header->value_width + (header->coordinate ? 2 : 0);
}

/* Older SciPy (1.10, say) lists the diagonal of a complex skew-symmetric array. */
static size_t optional_diagonal(const mtx_header *header)
{
    bool may_be_listed =
        !header->coordinate && header->symmetry == MTX_SKEW && header->value_width == 2;
    return may_be_listed ? (size_t)header->n : 0;
}

static const char *surplus_hint(const mtx_header *header)
{
    if (memchr(header->body.at, ',', span_size(header->body)))
        return " (a comma separates numbers: decimals need a point)";
    if (!header->coordinate && header->symmetry != MTX_GENERAL)
        return " (a banner that says general is needed to list both triangles)";
    return "";
}

static bool check_count(const source *file, const mtx_header *header, const numbers *list)
{
    size_t width = entry_width(header), expected = header->entries * width;
    if (list->count == expected || list->count == list->request.limit)
        return true;
    if (list->count < expected)
        return source_refuse(file, NULL,
                             "cut short: it holds %zu of its %zu entries, at %zu number%s each",
                             list->count / width, header->entries, width, width > 1 ? "s" : "");
    return source_refuse(file, numbers_locate(list, expected),
                         "more data after the %zu entries that the header declares%s",
                         header->entries, surplus_hint(header));
}

/* Removes the last line from `text`, and gives that line's last word. */
static span take_last_word(span *text)
{
    while (text->end > text->at && is_separator(text->end[-1]))
        text->end--;
    span word = {text->end, text->end};
    while (word.at > text->at && !is_separator(word.at[-1]))
        word.at--;
    while (text->end > text->at && !is_line_end(text->end[-1]))
        text->end--;
    return word;
}

/* Whether the lines before `last` all end in one format, of which it has only the start. */
static bool is_cut_from_format(span before, const decimal *last)
{
    decimal model = {0}, other;
    int lines = 0;
    for (; lines < MAX_MODEL_LINES && decimal_parse(take_last_word(&before), &other); lines++) {
        if (lines > 0 && (other.fraction_digits != model.fraction_digits ||
                          !other.exponent_digits != !model.exponent_digits))
            return false;
        if (lines == 0 || other.exponent_digits < model.exponent_digits)
            model = other;
    }
    if (model.fraction_digits < FORMATTED_DIGITS)
        return false;
    if (model.exponent_digits > 0)
        return last->exponent_digits < (model.exponent_digits > 1 ? 2U : 1U);
    return lines >= MIN_FIXED_LINES && !last->exponent_digits &&
           last->fraction_digits < model.fraction_digits;
}

/* Programs end their last line, so a number that ends the file may have lost digits. */
static bool check_last_number(const source *file, span body)
{
    span before = body, word = take_last_word(&before);
    decimal last;
    if (decimal_parse(word, &last) != body.end || memchr(before.end, '%', word.at - before.end))
        return true;
    if (is_cut_from_format(before, &last))
        return source_refuse(file, word.at,
                             "cut short in its last number: \"%s\" is shorter than those before "
                             "it (if it is whole, end the line)",
                             span_excerpt(word).text);
    source_note(file, "the last line has no line end, so check that \"%s\" is whole",
                span_excerpt(word).text);
    return true;
}

static inline element next_value(const mtx_header *header, numbers_cursor *cursor)
{
    double re = header->value_width > 0 ? numbers_next(cursor) : 1;
    return element_from(re, header->value_width > 1 ? numbers_next(cursor) : 0);
}

static inline element mirror_image(mtx_symmetry symmetry, element value)
{
    if (symmetry == MTX_HERMITIAN)
        return conj(value);
    return symmetry == MTX_SKEW ? -value : value;
}

/* The first row that an array lists of a column. */
static int64_t first_row(const placing *job, int64_t column)
{
    const mtx_header *header = job->header;
    bool no_diagonal =
        header->symmetry == MTX_SKEW && job->list->count == header->entries * header->value_width;
    return header->symmetry == MTX_GENERAL ? 0 : column + no_diagonal;
}

/* A column's numbers lie in the list as they do in the matrix. */
static void place_columns(void *context, int part, int parts)
{
    const placing *job = context;
    const int64_t n = job->m->n, width = (int64_t)job->header->value_width;
    numbers_cursor cursor = {job->list->pieces, 0};
    for (int64_t column = 0; column < n; column++) {
        int64_t row = first_row(job, column);
        double *start = (double *)job->m->data + (row + column * n) * width;
        numbers_take(&cursor, (size_t)((n - row) * width),
                     column * parts / n == part ? start : NULL);
    }
}

PAIRS_INLINE void mirror_pair(pair *p, void *symmetry)
{
    p->upper = mirror_image(*(const mtx_symmetry *)symmetry, p->lower);
}

static void mirror_columns(void *context, int part, int parts)
{
    const placing *job = context;
    mtx_symmetry symmetry = job->header->symmetry;
    pairs_visit((walk){*job->m, part, parts, false, true}, mirror_pair, &symmetry);
}

static void place_array(placing *job)
{
    int parts = parallel_parts(matrix_bytes(job->m));
    parallel_run(parts, place_columns, job);
    if (job->header->symmetry != MTX_GENERAL)
        parallel_run(parts, mirror_columns, job);
}

static inline bool is_index(double index, int64_t n)
{
    return index >= 1 && index <= (double)n && index == (double)(int64_t)index;
}

static bool refuse_indices(const source *file, const char *place, double row, double column,
                           int64_t n)
{
    return source_refuse(file, place, "entry (%.16g, %.16g) is not in a %lld x %lld matrix%s", row,
                         column, (long long)n, (long long)n,
                         row == 0 || column == 0 ? ": indices start at 1" : "");
}

static inline bool is_marked(const uint8_t *marks, int64_t index)
{
    return marks[index / 8] >> index % 8 & 1;
}

/* Repeated entries add up, as in SciPy's and MATLAB's sparse matrices. The mirror image of an
 * entry is implied only until the file lists that place itself. */
static inline void place_entry(placing *job, entry e, uint8_t *listed)
{
    const matrix *m = job->m;
    const mtx_symmetry symmetry = job->header->symmetry;
    int64_t here = e.row + e.column * m->n, opposite = e.column + e.row * m->n;
    if (is_marked(listed, here)) {
        job->repeats++;
        e.value += element_get(m->type, m->data, here);
    }
    listed[here / 8] |= 1U << here % 8;
    element_set(m->type, m->data, here, e.value);
    if (symmetry == MTX_GENERAL || here == opposite)
        return;
    if (is_marked(listed, opposite))
        job->lists_both = true;
    else
        element_set(m->type, m->data, opposite, mirror_image(symmetry, e.value));
}

static bool place_entries(const source *file, placing *job, uint8_t *listed)
{
    const mtx_header *header = job->header;
    const int64_t n = job->m->n;
    numbers_cursor cursor = {job->list->pieces, 0};
    for (size_t k = 0; k < header->entries; k++) {
        double row = numbers_next(&cursor), column = numbers_next(&cursor);
        if (!is_index(row, n) || !is_index(column, n))
            return refuse_indices(file, numbers_locate(job->list, k * entry_width(header)), row,
                                  column, n);
        entry e = {(int64_t)row - 1, (int64_t)column - 1, next_value(header, &cursor)};
        place_entry(job, e, listed);
    }
    if (header->value_width == 0)
        source_note(file, "a pattern has no values, so each entry is taken as 1");
    if (job->repeats > 0)
        source_note(file, "repeated entries are added up (%zu of them)", job->repeats);
    return true;
}

static bool place_values(const source *file, placing *job)
{
    const int64_t n = job->header->n;
    if (!matrix_alloc(job->m, job->header->type, n, n))
        return source_out_of_memory(file);
    if (!job->header->coordinate) {
        place_array(job);
        return true;
    }
    uint8_t *listed = memory_zeroed((size_t)(n * n / 8 + 1), 1);
    bool placed = listed ? place_entries(file, job, listed) : source_out_of_memory(file);
    free(listed);
    return placed;
}

/* The numbers are finite, and only a sum of them may not be. */
static bool is_symmetric_as_placed(const placing *job)
{
    return job->header->symmetry == MTX_SYMMETRIC && !element_is_complex(job->header->type) &&
           job->repeats == 0 && !job->lists_both;
}

bool mtx_parse(const source *file, matrix *m)
{
    mtx_header header;
    if (!mtx_header_parse(file, &header))
        return false;
    numbers_request request = {
        .text = header.body,
        .limit = (header.entries + optional_diagonal(&header)) * entry_width(&header),
        .pairs = element_is_complex(header.type),
    };
    numbers list;
    placing job = {.header = &header, .list = &list, .m = m};
    bool parsed = numbers_read(file, request, &list) && check_count(file, &header, &list) &&
                  check_last_number(file, header.body) && place_values(file, &job);
    numbers_free(&list);
    return parsed && (is_symmetric_as_placed(&job) || hermitian_complete(file, m, false));
}
