/* The benchmark's own daemons: one for each back end, started at first use. */
#ifndef TESTS_BENCH_SERVICE_H
#define TESTS_BENCH_SERVICE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* The daemons that root starts serve this user too. */
enum { OTHER_USER = 65534 };

#define ONE_BLAS_THREAD "OPENBLAS_NUM_THREADS=1"

/* Points this thread's own connection, and the processes that it starts, at a warm daemon. */
bool service_select(const char *backend);
/* The same, for a daemon whose back end is wrapped in the tripwire. */
bool service_select_tripwire(const char *backend);
/* Whether the selected daemon's log has this text. */
bool service_has_logged(const char *text);
void service_stop_all(void);

/* The path of a program, given from the folder of this one. */
void program_path(char path[PATH_MAX], const char *relative);
/* Runs a program to its end, with `variable`, a NAME=VALUE or NULL, added to its environment.
 * `output` and `errors` are its streams, or -1 for ours. Fails unless its status is 0. */
bool program_run(char *const arguments[], const char *variable, int output, int errors);
/* Starts a program in a session of its own, which no signal to this one's group reaches. Returns 0
 * on failure. */
pid_t program_start_apart(char *const arguments[], int input);
/* Waits for it to end, and leaves it running at the deadline. */
void program_await(pid_t pid, double deadline);

#endif
