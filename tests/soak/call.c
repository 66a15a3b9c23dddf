#include "tests/soak/call.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256 };

void call_fail(const call *c, const char *what)
{
    char homes[CALL_ARRAYS + 1] = "";
    for (int k = 0; k < CALL_ARRAYS; k++)
        homes[k] = "oab"[c->homes[k]];
    errx(EXIT_FAILURE, "%s (homes %s%s%s): %s. Status %d: %s", c->recipe->name, homes,
         c->is_apart ? ", apart" : "", c->is_submitted ? ", submitted" : "", what, c->status,
         c->message);
}

static void record(call *c, int status)
{
    c->status = status;
    snprintf(c->message, sizeof c->message, "%s", status ? eigmux_last_error() : "");
}

static bool service_failed(const call *c)
{
    return c->status <= EIGMUX_ENODAEMON;
}

/* The recipe's array that one of the call's starts as. */
static int source_of(int array)
{
    return array % ARRAYS;
}

static size_t bytes_of(const call *c, int array)
{
    const recipe *r = c->recipe;
    const bool is_used =
        array < ARRAYS || (c->is_apart && !r->is_add && (array == ARRAY_FACTOR || r->jobz == 'V'));
    return is_used ? r->bytes[source_of(array)] : 0;
}

static size_t buffer_pitch(const recipe *r)
{
    return (r->bytes[ARRAY_A] / ALIGNMENT + 1) * ALIGNMENT;
}

size_t call_buffer_bytes(const recipe *r)
{
    return CALL_ARRAYS * buffer_pitch(r);
}

static void place(call *c, int array)
{
    eigmux_array *a = &c->arrays[array];
    const void *initial = c->recipe->before[source_of(array)];
    const size_t bytes = bytes_of(c, array);
    if (c->homes[array] == HOME_BUFFER) {
        *a = (eigmux_array){.buffer = c->buffer,
                            .offset = (int64_t)(array * buffer_pitch(c->recipe))};
        record(c, eigmux_buffer_upload(c->mux, a->buffer, a->offset, initial, bytes));
        return;
    }
    a->host = c->homes[array] == HOME_ALLOC ? eigmux_alloc(bytes) : malloc(bytes);
    if (!a->host)
        call_fail(c, "there is no memory for an array");
    memcpy(a->host, initial, bytes);
}

static int invoke(call *c)
{
    const recipe *r = c->recipe;
    const eigmux_array *a = c->arrays;
    if (r->is_add)
        return eigmux_add(c->mux, r->type, r->n, &a[ARRAY_A], &a[ARRAY_B], &a[ARRAY_OUT]);
    eigmux_problem problem = {.size = sizeof problem,
                              .type = r->type,
                              .itype = r->itype,
                              .jobz = r->jobz,
                              .uplo = r->uplo,
                              .n = r->n,
                              .count = r->members > 1 ? r->members : 0,
                              .a = a[ARRAY_A],
                              .b = a[ARRAY_B],
                              .w = a[ARRAY_OUT],
                              .vectors = a[ARRAY_VECTORS],
                              .factor = a[c->is_apart ? ARRAY_FACTOR : ARRAY_B],
                              .deadline = c->deadline};
    return c->is_submitted ? eigmux_submit(c->mux, &problem, &c->job)
                           : eigmux_solve(c->mux, &problem);
}

void call_begin(call *c)
{
    for (int k = 0; k < CALL_ARRAYS && c->status == 0; k++)
        if (bytes_of(c, k) > 0)
            place(c, k);
    if (c->status == 0)
        record(c, invoke(c));
}

static void check_answer(call *c, int array)
{
    const eigmux_array *a = &c->arrays[array];
    const size_t bytes = bytes_of(c, array);
    const bool is_input_alone = c->is_apart && array < ARRAY_OUT;
    const void *wanted = (is_input_alone ? c->recipe->before : c->recipe->after)[source_of(array)];
    void *copy = a->buffer ? zeroed(bytes, 1) : NULL;
    const int status = copy ? eigmux_buffer_download(c->mux, a->buffer, a->offset, copy, bytes) : 0;
    if (status != 0)
        record(c, status);
    else if (memcmp(copy ? copy : a->host, wanted, bytes) != 0)
        call_fail(c, "an array differs from what the job gave alone");
    free(copy);
}

static void check_untouched(const call *c, int array)
{
    const void *host = c->arrays[array].host;
    if (c->homes[array] == HOME_ORDINARY && host &&
        memcmp(host, c->recipe->before[source_of(array)], bytes_of(c, array)) != 0)
        call_fail(c, "a call that failed has changed an ordinary array");
}

int call_end(call *c)
{
    if (c->job)
        record(c, eigmux_wait(c->job));
    const bool is_answered = !service_failed(c);
    if (is_answered && c->status != c->recipe->status)
        call_fail(c, "the result differs from what the job gave alone");
    for (int k = 0; k < CALL_ARRAYS; k++) {
        if (!is_answered)
            check_untouched(c, k);
        else if (bytes_of(c, k) > 0)
            check_answer(c, k);
        (c->homes[k] == HOME_ALLOC ? eigmux_free : free)(c->arrays[k].host);
    }
    return service_failed(c) ? c->status : 0;
}

bool call_can_be_lost(const call *c)
{
    bool can = false;
    for (int k = 0; k < CALL_ARRAYS; k++) {
        const bool is_overwritten = !c->is_apart && !c->recipe->is_add && k < ARRAY_OUT;
        can |= bytes_of(c, k) > 0 &&
               (c->homes[k] == HOME_BUFFER || (c->homes[k] == HOME_ALLOC && is_overwritten));
    }
    return can;
}

void call_learn(recipe *r)
{
    call c = {.recipe = r};
    call_begin(&c);
    if (c.status != r->status)
        call_fail(&c, "the result is wrong, alone");
    for (int k = 0; k < ARRAYS; k++)
        r->after[k] = c.arrays[k].host ? c.arrays[k].host : r->before[k];
}
