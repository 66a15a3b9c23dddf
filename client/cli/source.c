#include "client/cli/source.h"

#include "client/cli/element.h"
#include "client/cli/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A solve holds the matrix, its vectors and a working copy of each. A short sparse file can declare
 * any size, and must be refused before filling it in runs the machine out of memory. */
enum { DENSE_COPIES = 4 };

enum { EXCERPT_BYTES = 40 };
_Static_assert(sizeof(excerpt) >= EXCERPT_BYTES * (sizeof "\\xff" - 1) + sizeof "...", "too small");

bool span_starts_with(span s, const char *prefix)
{
    return span_size(s) >= strlen(prefix) && memcmp(s.at, prefix, strlen(prefix)) == 0;
}

excerpt span_excerpt(span s)
{
    excerpt shown = {""};
    char *out = shown.text;
    for (size_t k = 0; k < span_size(s) && k < EXCERPT_BYTES; k++) {
        unsigned char byte = (unsigned char)s.at[k];
        out += sprintf(out, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    if (span_size(s) > EXCERPT_BYTES)
        sprintf(out, "...");
    return shown;
}

static size_t line_number(span text, const char *place)
{
    size_t line = 1;
    for (const char *p = text.at; p < place; p++)
        line += *p == '\n' || (*p == '\r' && (p + 1 == text.end || p[1] != '\n'));
    return line;
}

static void append(char *message, const char *format, va_list arguments)
{
    size_t used = strlen(message);
    vsnprintf(message + used, MATRIX_MESSAGE_BYTES - used, format, arguments);
}

/* What a web page, an editor or a terminal leaves in a text is invisible there, and bare bytes in
 * an excerpt. */
static void name_strange_bytes(char *message, size_t from)
{
    static const struct {
        const char *shown, *name;
    } strangers[] = {
        {"\\xc2\\xa0", "is a no-break space: replace it with a blank"},
        {"\\xe2\\x88\\x92", "is a typeset minus sign: replace it with -"},
        {"\\xe2\\x80\\x93", "is a dash: replace it with -"},
        {"\\xe2\\x80\\x8b", "is a zero-width space: remove it"},
        {"\\x1b[", "starts a terminal's colour code: remove it"},
        {"\\x00", "is a NUL byte: the file is binary or damaged"},
    };
    for (size_t k = 0, used = strlen(message); k < sizeof strangers / sizeof *strangers; k++) {
        if (strstr(message + from, strangers[k].shown)) {
            snprintf(message + used, MATRIX_MESSAGE_BYTES - used, " (%s %s)", strangers[k].shown,
                     strangers[k].name);
            return;
        }
    }
}

bool source_refuse(const source *file, const char *place, const char *format, ...)
{
    if (place)
        snprintf(file->message, MATRIX_MESSAGE_BYTES, "%s: line %zu: ", file->name,
                 line_number(file->bytes, place));
    else
        snprintf(file->message, MATRIX_MESSAGE_BYTES, "%s: ", file->name);
    size_t name_bytes = strlen(file->message);
    va_list arguments;
    va_start(arguments, format);
    append(file->message, format, arguments);
    va_end(arguments);
    name_strange_bytes(file->message, name_bytes);
    return false;
}

void source_note(const source *file, const char *format, ...)
{
    size_t used = strlen(file->message);
    snprintf(file->message + used, MATRIX_MESSAGE_BYTES - used,
             used ? "%.0s; " : "%s: ", file->name);
    va_list arguments;
    va_start(arguments, format);
    append(file->message, format, arguments);
    va_end(arguments);
}

bool source_check_shape(const source *file, const char *place, double rows, double columns,
                        eigmux_type type)
{
    if (rows != columns)
        return source_refuse(file, place, "the matrix is %.16g x %.16g, not square", rows, columns);
    double bytes = DENSE_COPIES * rows * columns * (double)element_bytes(type);
    if (bytes > memory_total())
        return source_refuse(file, place,
                             "too large: a dense %.16g x %.16g problem needs at least %.4g GiB, "
                             "and this machine has %.4g GiB",
                             rows, columns, bytes / 0x1p30, memory_total() / 0x1p30);
    return true;
}

bool source_out_of_memory(const source *file)
{
    return source_refuse(file, NULL, "not enough memory to read it");
}
