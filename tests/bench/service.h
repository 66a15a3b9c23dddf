/* The benchmark's own daemons: one for each back end, started at first use. */
#ifndef TESTS_BENCH_SERVICE_H
#define TESTS_BENCH_SERVICE_H

#include <limits.h>
#include <stdbool.h>

/* Points this thread's own connection, and the processes that it starts, at a warm daemon. */
bool service_select(const char *backend);
void service_stop_all(void);

/* The path of a program, given from the folder of this one. */
void program_path(char path[PATH_MAX], const char *relative);

#endif
