/* Lines and tables of printable ASCII, cut to a width and a height. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include <stdbool.h>
#include <stdio.h>

#define PAGE_ERASE_LINE "\033[2K"

enum { PAGE_WIDEST = 132, CELL_BYTES = 64, MOST_COLUMNS = 12 };

typedef struct page {
    FILE *stream;
    int width;  /* at most PAGE_WIDEST */
    int height; /* the lines that are left */
    bool is_screen;
    int lines; /* written so far */
} page;

/* Numbers go to the right. A table's one text column that `grows` takes the width that is spare. */
typedef struct column {
    const char *title;
    int width;
    int rank; /* a narrow page drops the highest first */
    bool is_text;
    int grows; /* by at most so many */
} column;

typedef struct cell {
    char text[CELL_BYTES];
} cell;

typedef struct table {
    const column *columns;
    int count;
    int widths[MOST_COLUMNS]; /* 0: dropped */
} table;

__attribute__((format(printf, 1, 2))) cell cell_of(const char *format, ...);

__attribute__((format(printf, 2, 3))) void page_line(page *p, const char *format, ...);
/* Breaks its lines at blanks, where it can. */
void page_paragraph(page *p, const char *text);
/* As many of the phrases as fit whole. The list ends in an empty one. */
void page_phrases(page *p, const cell *phrases);
/* Writes the titles. */
table page_table(page *p, const column *columns, int count);
void page_row(page *p, const table *t, const cell *cells);

#endif
