/* The table of what is measured. Each group has a row for every pair of a size and a comparison. */
#ifndef TESTS_BENCH_ROWS_H
#define TESTS_BENCH_ROWS_H

#include "tests/bench/side.h"

typedef struct size {
    size_t n;
    eigmux_type type;
    bool is_quick;      /* the quick form has it too */
    size_t drawn_up_to; /* if set, the order is drawn at each run, from n to this */
    const char *pencil; /* a stored pencil in place of a random one */
    int count;          /* the members of a batch; 0: one problem */
} size;

typedef struct comparison {
    const char *name;
    const contender *ours, *peer; /* NULL: no peer can do it */
    double target;                /* the least ratio of the peer's time to ours; 0: none */
    double gap;                   /* seconds of the caller's own work before each call */
    size_t smallest_n, largest_n; /* 0: any */
    const struct scene *scene;    /* if set, it is played, and only the peer's name is used */
    double slack;                 /* seconds that ours may take beyond what `target` allows */
} comparison;

typedef struct group {
    const char *backend;
    const char
        *route; /* the one that must serve every call of ours; NULL: the GPU's for the size */
    const operation *operation;
    const size *sizes;             /* until an n of 0 */
    const comparison *comparisons; /* until a NULL name */
    bool has_targets;              /* whether those of the comparisons apply */
} group;

/* Until a NULL back end. */
extern const group GROUPS[];

#endif
