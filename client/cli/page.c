#include "client/cli/page.h"

#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#define REVERSE "\033[7m"
#define NORMAL "\033[m"

enum { LINE_BYTES = MOST_COLUMNS * (CELL_BYTES + 1) };

cell cell_of(const char *format, ...)
{
    cell c;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(c.text, sizeof c.text, format, arguments);
    va_end(arguments);
    return c;
}

/* Every line passes here, so no process's name reaches a terminal as anything but one column for
 * each byte. A screen's last line has no line end, which would scroll it. */
static void put_line(page *p, char *text, bool is_title)
{
    if (p->height <= 0)
        return;
    int length = (int)strnlen(text, (size_t)p->width);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
    for (int k = 0; k < length; k++)
        if (text[k] < ' ' || text[k] > '~')
            text[k] = '?';
    if (!p->is_screen)
        fprintf(p->stream, "%s\n", text);
    else if (is_title)
        fprintf(p->stream, "%s" PAGE_ERASE_LINE REVERSE "%-*s" NORMAL, p->lines ? "\r\n" : "",
                p->width, text);
    else
        fprintf(p->stream, "%s" PAGE_ERASE_LINE "%s", p->lines ? "\r\n" : "", text);
    p->height--;
    p->lines++;
}

void page_line(page *p, const char *format, ...)
{
    char text[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_line(p, text, false);
}

void page_paragraph(page *p, const char *text)
{
    while (*text) {
        size_t length = strnlen(text, (size_t)p->width);
        const char *blank = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        length = blank ? (size_t)(blank - text) : length;
        page_line(p, "%.*s", (int)length, text);
        text += length + (blank != NULL);
    }
}

void page_phrases(page *p, const cell *phrases)
{
    static const char gap[] = "   ";
    char text[LINE_BYTES], *end = stpcpy(text, phrases->text);
    while (*(++phrases)->text &&
           (size_t)(end - text) + strlen(gap) + strlen(phrases->text) <= (size_t)p->width)
        end = stpcpy(stpcpy(end, gap), phrases->text);
    put_line(p, text, false);
}

/* A name is cut to its column. A number never is. */
static void put_row(page *p, const table *t, const cell *cells, bool is_title)
{
    char text[LINE_BYTES] = "", *end = text;
    for (int k = 0; k < t->count; k++) {
        int width = t->widths[k];
        if (width > 0 && t->columns[k].is_text)
            end += sprintf(end, "%-*.*s ", width, width, cells[k].text);
        else if (width > 0)
            end += sprintf(end, "%*s ", width, cells[k].text);
    }
    put_line(p, text, is_title);
}

table page_table(page *p, const column *columns, int count)
{
    table t = {.columns = columns, .count = count};
    cell titles[MOST_COLUMNS];
    int spare = p->width + 1;
    for (int rank = 0; rank < count; rank++) {
        for (int k = 0; k < count; k++) {
            if (columns[k].rank == rank && columns[k].width < spare) {
                t.widths[k] = columns[k].width;
                spare -= columns[k].width + 1;
            }
        }
    }
    for (int k = 0; k < count; k++) {
        titles[k] = cell_of("%s", columns[k].title);
        t.widths[k] += t.widths[k] > 0 ? MIN(columns[k].grows, spare) : 0;
    }
    put_row(p, &t, titles, true);
    return t;
}

void page_row(page *p, const table *t, const cell *cells)
{
    put_row(p, t, cells, false);
}
