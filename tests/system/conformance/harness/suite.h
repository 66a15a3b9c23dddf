/* Cases, and expectations that record a failure and carry on, so that one run reports them all. */
#ifndef CONFORMANCE_SUITE_H
#define CONFORMANCE_SUITE_H

#include <stdbool.h>

#include "client/eigmux.h"
#include "tests/system/conformance/harness/groups.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case;

/* A file NAME.c ends with GROUP(NAME, CASE(first), CASE(second)), and groups.h lists it. */
#define CASE(function) ((test_case){#function, function})
#define GROUP(name, ...)                                                                           \
    int run_##name(void)                                                                           \
    {                                                                                              \
        test_case cases[] = {__VA_ARGS__};                                                         \
        return suite_run(#name, cases, COUNT_OF(cases));                                           \
    }

/* Reads the environment and asks the daemon what it is. Says why on stderr if it cannot. */
bool suite_start(void);
/* Returns the number of cases that failed. */
int suite_run(const char *name, test_case *cases, int count);

/* LIGHT suits a sanitized build, and REDUCED a daemon under compute-sanitizer. */
typedef enum form { FULL, LIGHT, REDUCED, FORMS } form;
form suite_form(void);
int by_form(int full, int light, int reduced);

bool daemon_has_gpu(void);
/* Its --backend, as $EIGMUX_TEST_BACKEND has it: its status says "cuda" for three of them. */
const char *daemon_option(void);
/* As it was when the suite started. */
const eigmux_device_info *daemon_first_device(void);
eigmux_status_info daemon_status(void);
eigmux_device_info daemon_device(int device);
/* Waits until the daemon holds at most this much in regions and buffers, since it lets go of
 * memory a little after its client does. */
void expect_released(int64_t bytes_left);

/* Names what this thread's expectations are about, from now on. */
void describe(const char *format, ...) PRINTF_LIKE(1);
/* Ends the case as skipped. Only the thread that runs the case may call it. */
void skip_because(const char *reason);
/* For a case that would take the CPU back end or a shorter form too long. */
void skip_unless_full_on_gpu(void);

/* Each returns whether it held, and works from any thread. */
#define expect(condition, ...) ((condition) || (record_failure(__VA_ARGS__), false))
#define expect_equal(actual, wanted) check_equal(#actual, actual, wanted)
#define expect_success(call) check_result(#call, call, 0, "")
/* The status is also the thread's last one, and the sentence holds `words`. */
#define expect_failure(call, status, words) check_result(#call, call, status, words)
/* EIGMUX_ENOMEM or EIGMUX_ELIMIT, whichever the daemon comes to first. */
#define expect_no_room(call) check_no_room(#call, call)

void record_failure(const char *format, ...) PRINTF_LIKE(1);
int recorded_failures(void);
bool check_equal(const char *what, int64_t actual, int64_t wanted);
bool check_result(const char *what, int status, int wanted, const char *words);
bool check_no_room(const char *what, int status);

/* Calls work(context, k) for each k below `count`, each on a thread of its own. */
void in_threads(int count, void (*work)(void *context, int k), void *context);

#endif
