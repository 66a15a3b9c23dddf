#include "client/cli/numbers.h"

#include "client/cli/decimal.h"
#include "client/cli/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const char not_a_number[] = "is not a number";
static const char no_memory[] = "does not fit in memory";

/* A number or a pair, and how many times it stands. */
typedef struct item {
    double parts[2];
    size_t width, repeats;
} item;

const char *line_end(span text)
{
    while (text.at < text.end && !is_line_end(*text.at))
        text.at++;
    return text.at;
}

const char *next_item(span text)
{
    while (text.at < text.end && (is_separator(*text.at) || *text.at == '%'))
        text.at = *text.at == '%' ? line_end(text) : text.at + 1;
    return text.at;
}

span first_word(span text)
{
    const char *p = text.at;
    while (p < text.end && !is_separator(*p))
        p++;
    return (span){text.at, p};
}

/* Full Fortran fields touch, as in 0.5E+00-0.2E+01. */
static bool ends_well(const decimal *number, span rest)
{
    if (rest.at == rest.end || is_separator(*rest.at) || *rest.at == '%' || *rest.at == ')')
        return true;
    return *rest.at == '-' && number->fraction_digits > 0 && number->exponent_digits > 1;
}

/* These parsers move text->at past what they accept, and otherwise leave it at the fault. */

static inline bool parse_number(span *text, double *value)
{
    decimal number;
    const char *end = decimal_parse(*text, &number);
    if (!end || !ends_well(&number, (span){end, text->end}) || isinf(number.value))
        return false;
    *value = number.value;
    text->at = end;
    return true;
}

static bool parse_pair(span *text, double parts[2])
{
    const char *start = text->at++;
    for (int part = 0; part < 2; part++) {
        text->at = next_item(*text);
        if (!parse_number(text, &parts[part]))
            return false;
    }
    text->at = next_item(*text);
    bool closed = span_starts_with(*text, ")");
    text->at = closed ? text->at + 1 : start;
    return closed;
}

static bool parse_repeat_count(span *text, size_t *repeats)
{
    size_t count = 0;
    const char *p = text->at;
    for (; p < text->end && *p >= '0' && *p <= '9' && count < SIZE_MAX / 100; p++)
        count = count * 10 + (size_t)(*p - '0');
    if (count == 0 || text->end - p < 2 || *p != '*' || is_separator(p[1]))
        return false;
    *repeats = count;
    text->at = p + 1;
    return true;
}

static inline bool parse_item(span *text, bool pairs, item *next)
{
    *next = (item){.width = 1, .repeats = 1};
    if (parse_number(text, next->parts))
        return true;
    if (parse_repeat_count(text, &next->repeats) && parse_number(text, next->parts))
        return true;
    next->width = 2;
    return pairs && span_starts_with(*text, "(") && parse_pair(text, next->parts);
}

static const char *diagnose(span text, bool pairs)
{
    decimal number;
    if (text.at == text.end)
        return "is where a number should be: the file is cut short";
    if (decimal_parse(text, &number) && isinf(number.value))
        return "is too large for a double";
    if (*text.at == '*')
        return "is a Fortran field that was too narrow for its number";
    if (*text.at == '(')
        return pairs ? "starts a pair that is not closed after two numbers"
                     : "starts a complex number, but the banner does not say complex";
    text.at += *text.at == '-' || *text.at == '+';
    if (span_size(text) >= 3 &&
        (!strncasecmp(text.at, "nan", 3) || !strncasecmp(text.at, "inf", 3)))
        return "is not finite";
    return not_a_number;
}

/* Starts with room for a number in every eight bytes; untouched pages cost nothing. */
static bool piece_grow(numbers_piece *piece, size_t needed)
{
    size_t guess = MAX(span_size(piece->request.text) / 8, 2 * piece->capacity);
    size_t capacity = MAX(needed, MIN(guess, piece->request.limit));
    double *values = piece->values ? reallocarray(piece->values, capacity, sizeof *values)
                                   : memory_zeroed(capacity, sizeof *values);
    if (!values)
        return false;
    piece->values = values;
    piece->capacity = capacity;
    return true;
}

static inline bool piece_append(numbers_piece *piece, const item *next)
{
    size_t count = piece->count + next->width * next->repeats;
    if (count > piece->request.limit) {
        piece->count = piece->request.limit + 1;
        return false;
    }
    if (count > piece->capacity && !piece_grow(piece, count)) {
        piece->fault = no_memory;
        return false;
    }
    for (size_t k = 0; piece->count < count; k++)
        piece->values[piece->count++] = next->parts[k & (next->width - 1)];
    return true;
}

static numbers_piece piece_read(numbers_request request)
{
    numbers_piece piece = {.request = request};
    span text = request.text;
    while (!piece.stop && (text.at = next_item(text)) < text.end) {
        const char *start = text.at;
        item next;
        if (!parse_item(&text, request.pairs, &next)) {
            piece.stop = text.at;
            piece.fault = diagnose(text, request.pairs);
        } else if (!piece_append(&piece, &next)) {
            piece.stop = start;
        }
    }
    return piece;
}

/* Pieces meet at the start of a line, but not of one that may continue a pair. */
static const char *piece_start(span text, int part, int parts)
{
    if (part == 0)
        return text.at;
    const char *p = part == parts ? text.end : text.at + span_size(text) / parts * part;
    for (; (p = memchr(p, '\n', (size_t)(text.end - p))); p++) {
        span line = {p + 1, line_end((span){p + 1, text.end})};
        const char *closing = memchr(line.at, ')', span_size(line));
        if (span_size(line) && (!closing || memchr(line.at, '(', (size_t)(closing - line.at))))
            return line.at;
    }
    return text.end;
}

static void read_part(void *context, int part, int parts)
{
    numbers *list = context;
    numbers_request request = list->request;
    request.text =
        (span){piece_start(request.text, part, parts), piece_start(request.text, part + 1, parts)};
    list->pieces[part] = piece_read(request);
}

static bool refuse_item(const source *file, const numbers_piece *piece)
{
    if (piece->fault == no_memory)
        return source_out_of_memory(file);
    span word = first_word((span){piece->stop, piece->request.text.end});
    bool cut = piece->fault == not_a_number && word.end == file->bytes.end;
    return source_refuse(file, word.at, "\"%s\" %s%s", span_excerpt(word).text, piece->fault,
                         cut ? ", and ends the file: it may be cut short" : "");
}

bool numbers_read(const source *file, numbers_request request, numbers *list)
{
    *list = (numbers){.request = request};
    int parts = parallel_parts(span_size(request.text));
    decimal_prepare();
    parallel_run(parts, read_part, list);
    for (int part = 0; part < parts && list->count <= request.limit; part++) {
        list->count += list->pieces[part].count;
        if (list->pieces[part].fault)
            return refuse_item(file, &list->pieces[part]);
    }
    return true;
}

void numbers_free(numbers *list)
{
    for (int part = 0; part < PARALLEL_MAX_PARTS; part++)
        free(list->pieces[part].values);
}

void numbers_take(numbers_cursor *cursor, size_t count, double *to)
{
    for (size_t taken = 0, run; taken < count; taken += run) {
        numbers_settle(cursor);
        run = MIN(count - taken, cursor->piece->count - cursor->index);
        if (to)
            memcpy(to + taken, cursor->piece->values + cursor->index, run * sizeof *to);
        cursor->index += run;
    }
}

const char *numbers_locate(const numbers *list, size_t index)
{
    numbers_request request = list->request;
    request.limit = index;
    numbers_piece piece = piece_read(request);
    free(piece.values);
    return piece.stop;
}
