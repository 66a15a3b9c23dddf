/* The finite numbers in a text, laid out as freely as Fortran's list-directed output: between
 * blanks, commas, semicolons, line ends and % comments, with repeat counts and (re,im) pairs. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include "client/cli/parallel.h"
#include "client/cli/source.h"

typedef struct numbers_request {
    span text;
    size_t limit; /* reading stops soon after this many, with a count above it */
    bool pairs;   /* whether (re,im) may occur */
} numbers_request;

/* What one thread has read. */
typedef struct numbers_piece {
    numbers_request request;
    double *values;
    size_t count, capacity;
    const char *stop;  /* the item at which reading ended early, or NULL */
    const char *fault; /* what is wrong with that item, unless it merely passed the limit */
} numbers_piece;

typedef struct numbers {
    numbers_request request;
    size_t count;
    numbers_piece pieces[PARALLEL_MAX_PARTS];
} numbers;

/* Start one as {list->pieces}. */
typedef struct numbers_cursor {
    const numbers_piece *piece;
    size_t index;
} numbers_cursor;

/* The list needs numbers_free whatever the result. */
bool numbers_read(const source *file, numbers_request request, numbers *list);
void numbers_free(numbers *list);
/* Where the number with this index is written. Slow: it is for messages. */
const char *numbers_locate(const numbers *list, size_t index);

/* Moves past so many numbers, and copies them unless `to` is NULL. */
void numbers_take(numbers_cursor *cursor, size_t count, double *to);

/* Moves to the piece that holds the next number. */
static inline void numbers_settle(numbers_cursor *cursor)
{
    while (cursor->index == cursor->piece->count)
        *cursor = (numbers_cursor){cursor->piece + 1, 0};
}

/* May be called list->count times, if that is within the limit. */
static inline double numbers_next(numbers_cursor *cursor)
{
    numbers_settle(cursor);
    return cursor->piece->values[cursor->index++];
}

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool is_separator(char c)
{
    return c == ' ' || c == ',' || c == ';' || (c >= '\t' && c <= '\r');
}

const char *line_end(span text);
/* Skips separators and comments. */
const char *next_item(span text);
/* The text up to the first separator. */
span first_word(span text);

#endif
