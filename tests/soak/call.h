/* One use of a recipe: its arrays put somewhere, the call made, and the outcome compared. A wrong
 * outcome ends the program. */
#ifndef TESTS_SOAK_CALL_H
#define TESTS_SOAK_CALL_H

#include "client/eigmux.h"
#include "tests/soak/catalog.h"

typedef enum home { HOME_ORDINARY, HOME_ALLOC, HOME_BUFFER, HOMES } home;

/* Outputs that are apart from the inputs start as copies of them. */
enum { ARRAY_VECTORS = ARRAYS, ARRAY_FACTOR, CALL_ARRAYS };

/* The caller fills in the first part, and leaves the rest zero. */
typedef struct call {
    const recipe *recipe;
    eigmux *mux;
    eigmux_buffer *buffer; /* of call_buffer_bytes(), if any array is at home there */
    double deadline;
    home homes[CALL_ARRAYS];
    bool is_apart, is_submitted;

    eigmux_array arrays[CALL_ARRAYS];
    eigmux_job *job;
    int status;
    char message[256];
} call;

size_t call_buffer_bytes(const recipe *r);

/* Makes the call, or submits it. */
void call_begin(call *c);
/* Awaits the result, checks the arrays and frees them. Returns 0 for the recipe's own outcome, and
 * else the service's error, which the caller must judge. */
int call_end(call *c);
/* Whether a restart can take its buffer or its inputs. */
bool call_can_be_lost(const call *c);
_Noreturn void call_fail(const call *c, const char *what);

/* Sets r->after, by a call on ordinary arrays. */
void call_learn(recipe *r);

#endif
