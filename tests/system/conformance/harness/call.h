/* One solve: its arrays laid out among guards, the call, and its outputs gathered. Gathering also
 * checks the route, and that nothing but the outputs of a successful solve was written. */
#ifndef CONFORMANCE_CALL_H
#define CONFORMANCE_CALL_H

#include "tests/support/reference.h"
#include "tests/system/conformance/harness/interface.h"

/* What the triangle that is not named holds. */
typedef enum filler { FILL_NAN, FILL_LARGEST, FILL_ZERO, FILL_MIRROR, FILLERS } filler;

/* All zeros is the whole spectrum. */
typedef struct spectrum_part {
    char range;
    int il, iu;
    double vl, vu;
} spectrum_part;

typedef struct call {
    const interface *via;
    char jobz, uplo;
    int pad;   /* about this many spare rows, another number for each array */
    int skew;  /* the arrays start this many real numbers past an aligned address */
    int count; /* the members of a batch; 0: one problem */
    int gap;   /* about this many spare elements between members */
    filler filler;
    double diagonal; /* the imaginary part that complex diagonals are given */
    spectrum_part part;
} call;

typedef struct staged {
    call call;
    const pencil *members;
    block blocks[ARRAYS];
    eigmux_array arrays[ARRAYS];
    int *info;
    int64_t *found;
    eigmux_problem problem; /* a case may alter it before making the call */
} staged;

/* A member that failed, or an output that was not asked for, has NULL arrays. A factor is zero
 * outside its triangle. */
typedef struct answer {
    int status, count;
    solution *members;
    char route[EIGMUX_NAME_BYTES];
} answer;

bool call_wants_vectors(const call *c);
bool call_is_upper(const call *c);
void call_describe(const call *c, const char *name, const pencil *p);

/* `members` is one pencil, or c->count alike ones, and must outlive the staged call. */
staged call_stage(const call *c, const pencil *members);
/* Follows the call on the thread that got `status`, and frees what was staged. */
answer call_gather(staged *s, int status);
/* Both, with the call between them. */
answer call_solve(const call *c, const pencil *members);
void answer_free(answer *a);

#endif
