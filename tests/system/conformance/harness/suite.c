#include "tests/system/conformance/harness/suite.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It needs setjmp.h and stdarg.h before it. */
#include <cmocka.h>

static form chosen_form;
static bool has_gpu;
static eigmux_device_info first_device;
static atomic_int failures;
static _Thread_local char description[256];

static bool choose_form(void)
{
    static const char *const names[] = {[FULL] = "full", [LIGHT] = "light", [REDUCED] = "reduced"};
    const char *wanted = getenv("EIGMUX_TEST_FORM");
    for (int k = 0; k < COUNT_OF(names); k++)
        if (!wanted || strcmp(wanted, names[k]) == 0) {
            chosen_form = k;
            return true;
        }
    fprintf(stderr, "EIGMUX_TEST_FORM must be full, light or reduced\n");
    return false;
}

bool suite_start(void)
{
    if (!getenv("EIGMUX_SOCKET")) {
        fprintf(stderr, "set EIGMUX_SOCKET to the socket of a daemon that has no other client\n");
        return false;
    }
    has_gpu = strcmp(daemon_status().backend, "cuda") == 0;
    first_device = daemon_device(0);
    return failures == 0 && choose_form();
}

static void run_case(void **state)
{
    const test_case *current = *state;
    failures = 0;
    describe("%s", current->name);
    current->run();
    if (failures)
        fail_msg("%d expectations failed", recorded_failures());
}

int suite_run(const char *name, test_case *cases, int count)
{
    struct CMUnitTest tests[count];
    for (int k = 0; k < count; k++)
        tests[k] = (struct CMUnitTest){
            .name = cases[k].name, .test_func = run_case, .initial_state = &cases[k]};
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

form suite_form(void)
{
    return chosen_form;
}

int by_form(int full, int light, int reduced)
{
    return (int[]){[FULL] = full, [LIGHT] = light, [REDUCED] = reduced}[chosen_form];
}

bool daemon_has_gpu(void)
{
    return has_gpu;
}

const char *daemon_option(void)
{
    const char *option = getenv("EIGMUX_TEST_BACKEND");
    return option ? option : has_gpu ? "cuda" : "cpu";
}

const eigmux_device_info *daemon_first_device(void)
{
    return &first_device;
}

eigmux_status_info daemon_status(void)
{
    eigmux_status_info status = {.size = sizeof status};
    expect_success(eigmux_status(NULL, &status));
    return status;
}

eigmux_device_info daemon_device(int device)
{
    eigmux_device_info info = {.size = sizeof info};
    expect_success(eigmux_device(NULL, device, &info));
    return info;
}

void expect_released(int64_t bytes_left)
{
    for (int tries = 0; tries < 3000; tries++) {
        eigmux_status_info status = daemon_status();
        if (status.region_bytes + status.buffer_bytes <= bytes_left)
            return;
        usleep(10000);
    }
    record_failure("the daemon still holds memory that was freed");
}

void describe(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
}

void skip_because(const char *reason)
{
    if (failures)
        fail();
    fprintf(stderr, "skipped: %s\n", reason);
    skip();
}

void skip_unless_full_on_gpu(void)
{
    if (!has_gpu || chosen_form != FULL)
        skip_because("only the full form on a GPU has this case");
}

void record_failure(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "FAILED %s: %s\n", description, message);
    failures++;
}

int recorded_failures(void)
{
    return failures;
}

bool check_equal(const char *what, int64_t actual, int64_t wanted)
{
    return expect(actual == wanted, "%s is %lld, not %lld", what, (long long)actual,
                  (long long)wanted);
}

bool check_result(const char *what, int status, int wanted, const char *words)
{
    const char *sentence = status ? eigmux_last_error() : "";
    if (!expect(status == wanted, "%s gave %d, not %d: %s", what, status, wanted, sentence))
        return false;
    return status == 0 || (expect_equal(eigmux_last_status(), status) &&
                           expect(*sentence && strstr(sentence, words),
                                  "%s said \"%s\", which lacks \"%s\"", what, sentence, words));
}

bool check_no_room(const char *what, int status)
{
    return check_result(what, status, status == EIGMUX_ELIMIT ? status : EIGMUX_ENOMEM, "");
}

typedef struct worker {
    pthread_t thread;
    void (*work)(void *context, int k);
    void *context;
    int k;
    const char *description;
} worker;

static void *run_worker(void *argument)
{
    const worker *self = argument;
    describe("%s, thread %d", self->description, self->k);
    self->work(self->context, self->k);
    return NULL;
}

void in_threads(int count, void (*work)(void *context, int k), void *context)
{
    worker workers[count];
    int started = 0;
    for (; started < count; started++) {
        worker *next = &workers[started];
        *next =
            (worker){.work = work, .context = context, .k = started, .description = description};
        if (!expect_equal(pthread_create(&next->thread, NULL, run_worker, next), 0))
            break;
    }
    for (int k = 0; k < started; k++)
        pthread_join(workers[k].thread, NULL);
}
