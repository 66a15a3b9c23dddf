#include "client/cli/mtx_header.h"

#include "client/cli/element.h"
#include "client/cli/memory.h"
#include "client/cli/numbers.h"

#include <string.h>

/* What may stand in one place of the banner. */
typedef struct vocabulary {
    const char *expected;
    struct {
        const char *word;
        int meaning;
    } words[7];
} vocabulary;

static const vocabulary objects = {"matrix", {{"matrix", 0}}};
static const vocabulary layouts = {"array or coordinate", {{"array", false}, {"coordinate", true}}};
static const vocabulary fields = {"real, integer, complex or pattern",
                                  {{"real", 1},
                                   {"double", 1},
                                   {"integer", 1},
                                   {"unsigned-integer", 1},
                                   {"complex", 2},
                                   {"pattern", 0}}};
static const vocabulary symmetries = {"general, symmetric or hermitian",
                                      {{"general", MTX_GENERAL},
                                       {"symmetric", MTX_SYMMETRIC},
                                       {"hermitian", MTX_HERMITIAN},
                                       {"skew-symmetric", MTX_SKEW}}};

static span take_word(span *text)
{
    while (text->at < text->end && is_separator(*text->at))
        text->at++;
    span word = first_word(*text);
    text->at = word.end;
    return word;
}

static bool word_is(span word, const char *name)
{
    return span_size(word) == strlen(name) && strncasecmp(word.at, name, strlen(name)) == 0;
}

static bool take_meaning(const source *file, span *line, const vocabulary *allowed, int *meaning)
{
    span word = take_word(line);
    for (int k = 0; allowed->words[k].word; k++) {
        *meaning = allowed->words[k].meaning;
        if (word_is(word, allowed->words[k].word))
            return true;
    }
    if (word.at == word.end)
        return source_refuse(file, word.at, "the banner is cut short: it needs %s next",
                             allowed->expected);
    return source_refuse(file, word.at, "the banner has \"%s\" where it needs %s",
                         span_excerpt(word).text, allowed->expected);
}

static bool refuse_start(const source *file, span line)
{
    static const char mark[] = "\n%%MatrixMarket";
    const char *banner = memmem(line.at, (size_t)(file->bytes.end - line.at), mark, strlen(mark));
    if (banner)
        return source_refuse(file, banner + 1,
                             "the banner must come first: remove what is above it, from \"%s\" on",
                             span_excerpt(line).text);
    return source_refuse(
        file, NULL,
        "neither Matrix Market nor .npy: it starts with \"%s\", not with a banner. "
        "A plain table of N rows needs these two lines above it: "
        "\"%%%%MatrixMarket matrix array real general\" and \"N N\"",
        span_excerpt(line).text);
}

/* A printf format that holds the banner loses one of its percent signs. */
static bool parse_banner(const source *file, span *text, mtx_header *header)
{
    span word = take_word(text);
    span line = {text->at, line_end(*text)};
    if (!word_is(word, "%%MatrixMarket") && !word_is(word, "%MatrixMarket"))
        return refuse_start(file, (span){word.at, line.end});
    int object = 0, layout = 0, field = 0, symmetry = 0;
    if (!take_meaning(file, &line, &objects, &object) ||
        !take_meaning(file, &line, &layouts, &layout) ||
        !take_meaning(file, &line, &fields, &field) ||
        !take_meaning(file, &line, &symmetries, &symmetry))
        return false;
    *header = (mtx_header){.coordinate = layout,
                           .value_width = (size_t)field,
                           .symmetry = (mtx_symmetry)symmetry,
                           .type = element_type(field == 2, false)};
    if (!header->coordinate && header->value_width == 0)
        return source_refuse(file, line.at, "a pattern needs the coordinate layout, not array");
    text->at = line.end;
    return true;
}

static bool read_sizes(const source *file, span line, size_t count, double sizes[3])
{
    numbers list;
    bool valid = numbers_read(file, (numbers_request){.text = line, .limit = count}, &list) &&
                 list.count == count;
    numbers_cursor cursor = {list.pieces, 0};
    for (size_t k = 0; valid && k < count; k++) {
        sizes[k] = numbers_next(&cursor);
        valid = sizes[k] >= 0 && sizes[k] == floor(sizes[k]);
    }
    numbers_free(&list);
    return valid || source_refuse(file, line.at, "the size line should give %s, but is \"%s\"%s",
                                  count == 3 ? "rows, columns and entries" : "rows and columns",
                                  span_excerpt(line).text,
                                  list.count == 0 ? " (a comment starts with %)" : "");
}

static size_t array_entries(size_t n, mtx_symmetry symmetry)
{
    if (symmetry == MTX_GENERAL)
        return n * n;
    return n * (n + 1) / 2 - (symmetry == MTX_SKEW ? n : 0);
}

static bool parse_size_line(const source *file, span text, mtx_header *header)
{
    text.at = next_item(text);
    if (text.at == text.end)
        return source_refuse(file, NULL, "cut short: it ends before the size line");
    span line = {text.at, line_end(text)};
    double sizes[3] = {0};
    if (!read_sizes(file, line, header->coordinate ? 3 : 2, sizes) ||
        !source_check_shape(file, line.at, sizes[0], sizes[1], header->type))
        return false;
    if (sizes[2] * (double)((2 + header->value_width) * sizeof(double)) > memory_total())
        return source_refuse(file, line.at, "too large: %.16g entries do not fit in memory",
                             sizes[2]);
    header->n = (int64_t)sizes[0];
    header->entries =
        header->coordinate ? (size_t)sizes[2] : array_entries((size_t)header->n, header->symmetry);
    header->body = (span){line.end, text.end};
    return true;
}

bool mtx_header_parse(const source *file, mtx_header *header)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    span text = file->bytes;
    if (span_starts_with(text, byte_order_mark))
        text.at += strlen(byte_order_mark);
    return parse_banner(file, &text, header) && parse_size_line(file, text, header);
}
