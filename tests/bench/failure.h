/* Why the current row failed. Every function in this folder that returns false or NULL for a
 * failure has called fail(). */
#ifndef TESTS_BENCH_FAILURE_H
#define TESTS_BENCH_FAILURE_H

#include <stdbool.h>

/* Adds a cause to those of the row, and returns false. */
bool fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The causes since failure_clear(), one a line; NULL if there are none. */
const char *failure_causes(void);
void failure_clear(void);

#endif
