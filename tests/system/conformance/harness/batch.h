/* A batch of random pencils, some of which may be spoiled. */
#ifndef CONFORMANCE_BATCH_H
#define CONFORMANCE_BATCH_H

#include "tests/system/conformance/harness/subject.h"

typedef struct batch {
    int count;
    pencil *members;
    int *wanted; /* each member's INFO */
} batch;

/* Of the type and itype of variant k. */
batch batch_random(int k, int n, int count);
/* Makes the call, whose count it sets, judges every member and frees the batch. */
void batch_verify(batch *b, call c);

/* Each spoils a pencil that has a positive definite B, and returns the INFO that it should get. */
int spoil_minor(const pencil *p, int order);
int spoil_with_nan(const pencil *p);

#endif
