/* A pencil under test, and the verdict on answers to it. */
#ifndef CONFORMANCE_SUBJECT_H
#define CONFORMANCE_SUBJECT_H

#include "tests/support/accuracy.h"
#include "tests/system/conformance/harness/call.h"
#include "tests/system/conformance/harness/suite.h"

/* What is known for one `uplo`. Measuring costs as much as solving, so nothing is done twice. */
typedef struct findings {
    solution last; /* our last full solve, and our last factor */
    accuracy ours, lapack;
    double our_factor, lapack_factor;
    bool asked_lapack;
} findings;

typedef struct subject {
    const char *name;
    pencil pencil;
    findings lower, upper;
} subject;

/* The subject owns the pencil. */
subject subject_of(const char *name, pencil p);
void subject_free(subject *s);

/* Expects success at LAPACK's accuracy. Values alone are compared with a full solve's, which is
 * asked for if there has been none. */
void subject_judge(subject *s, const call *c, const solution *ours);
/* Makes the call and judges its answer. */
void subject_verify(subject *s, const call *c);
/* The same with jobz 'V', then with 'N'. */
void subject_verify_both_jobs(subject *s, call c);

/* Counts through the types, itypes and triangles so that short runs are varied too: the first 4
 * hold each type, the first 8 each type with each triangle, the first 12 each with each itype. */
enum { VARIANTS = 24 };
pencil variant_pencil(int k, int n);
char variant_uplo(int k);

/* Verifies one small solve, to show that the daemon is serving. */
void expect_serving(void);

#endif
