/* One side of a row: a method, with its own copy of a workload's arrays in some kind of memory. */
#ifndef TESTS_BENCH_SIDE_H
#define TESTS_BENCH_SIDE_H

#include "tests/bench/workload.h"

typedef struct memory {
    void *(*allocate)(size_t bytes);
    void (*release)(void *array);
    /* Both are NULL for host memory. Neither returns before its copy is complete. */
    bool (*upload)(void *array, const void *host, size_t bytes);
    bool (*download)(void *array, void *host, size_t bytes);
} memory;

typedef struct side side;

/* Only `run` is required, and only `run` is timed. */
typedef struct method {
    bool is_ours; /* its calls are jobs of the daemon, and its eigenvalues must ascend exactly */
    bool keeps_inputs;      /* it writes none of the side's arrays, so they are not restored */
    bool may_use_no_daemon; /* it sends either all of a row's calls, or none */
    size_t state_bytes;
    bool (*open)(side *s);
    bool (*before)(side *s);
    bool (*run)(side *s);
    bool (*after)(side *s);
    bool (*check)(side *s); /* for a result that is not the workload's */
    void (*close)(side *s); /* also follows an `open` that failed */
} method;

typedef struct contender {
    const char *name;
    const method *method;
    const memory *memory;
} contender;

struct side {
    const contender *who;
    workload *work;
    void *arrays[ARRAYS];
    void *downloads[ARRAYS];
    void *state; /* the method's, zero at first */
    int64_t calls;
};

/* Returns NULL on failure. */
side *side_open(const contender *who, workload *work);
void side_close(side *s);

/* Restores the arrays, keeps this thread busy for `gap` seconds, and times one call. */
bool side_call(side *s, double gap, double *seconds);
/* Whether the last call's result is right. */
bool side_check(side *s);
/* An array's contents on the host, until the next call. Returns NULL on failure. */
const void *side_read(side *s, int array);

/* The monotonic clock. */
double seconds_now(void);

#endif
