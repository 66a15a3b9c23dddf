/* The command's standard streams. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* Makes every failed write an error to report, and none a signal or a write to some other file. */
void terminal_prepare(void);

/* One line, with whatever a terminal would not print escaped. */
void terminal_print_line(FILE *stream, const char *prefix, const char *format, va_list arguments);
/* Such a line on stderr. `fail` returns false. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
__attribute__((format(printf, 1, 2))) bool fail(const char *format, ...);
/* Says why libeigmux failed, and returns false. */
bool fail_in_library(void);

/* Writes at once, if it can, and is safe in a signal handler. */
void terminal_put(int descriptor, const void *bytes, size_t size);

/* Whether all that was printed on stdout has been written. Says so if not. */
bool terminal_flush(void);

#endif
