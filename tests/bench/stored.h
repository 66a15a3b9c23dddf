/* The pencils from applications in $EIGMUX_TEST_MATRICES. */
#ifndef TESTS_BENCH_STORED_H
#define TESTS_BENCH_STORED_H

#include <limits.h>

#include "tests/support/pencil.h"

/* `which` is 0 for A and 1 for B. Returns whether the file exists. */
bool stored_path(char path[PATH_MAX], const char *name, int which);
bool pencil_is_stored(const char *name);
/* Fills a pencil of the stored one's type and order. */
bool stored_read(const char *name, const pencil *p);

#endif
