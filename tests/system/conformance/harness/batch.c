#include "tests/system/conformance/harness/batch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/cores.h"

batch batch_random(int k, int n, int count)
{
    batch b = {count, zeroed(count, sizeof(pencil)), zeroed(count, sizeof(int))};
    for (int member = 0; member < count; member++)
        b.members[member] = variant_pencil(k + member * VARIANTS, n);
    return b;
}

static int first_failure(const batch *b)
{
    for (int member = 0; member < b->count; member++)
        if (b->wanted[member])
            return b->wanted[member];
    return 0;
}

typedef struct outcome {
    const batch *batch;
    const call *call;
    const answer *answer;
} outcome;

static void judge_member(void *context, int member)
{
    const outcome *o = context;
    const batch *b = o->batch;
    const call *c = o->call;
    const solution *ours = &o->answer->members[member];
    char name[64];
    snprintf(name, sizeof name, "member %d of %d", member, b->count);
    subject s = subject_of(name, b->members[member]);
    call_describe(c, name, &s.pencil);
    if (expect_equal(ours->info, b->wanted[member]) && ours->info == 0)
        subject_judge(&s, c, ours);
    subject_free(&s);
}

void batch_verify(batch *b, call c)
{
    c.count = b->count;
    call_describe(&c, "batch", b->members);
    staged s = call_stage(&c, b->members);
    int status = c.via->invoke(&s.problem);
    bool ran = expect_failure(status, first_failure(b), "");
    answer a = call_gather(&s, status);
    if (ran)
        cores_share(b->count, judge_member, &(outcome){b, &c, &a});
    else
        for (int member = 0; member < b->count; member++)
            pencil_free(&b->members[member]);
    answer_free(&a);
    free(b->members);
    free(b->wanted);
}

int spoil_minor(const pencil *p, int order)
{
    pencil_set(p, p->b, order - 1, order - 1, -1);
    return p->n + order;
}

int spoil_with_nan(const pencil *p)
{
    pencil_set(p, p->a, p->n - 1, 0, NAN);
    return EIGMUX_ENONFINITE;
}
