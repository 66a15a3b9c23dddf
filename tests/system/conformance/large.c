/* Orders on both sides of each change of stage in the GPU's reduction, and of its last route. */
#include "tests/support/cores.h"
#include "tests/system/conformance/harness/spectra.h"
#include "tests/system/conformance/harness/subject.h"

typedef struct input {
    const char *name;
    void (*make)(pencil *p); /* NULL: it stays random */
} input;

static const input RANDOM = {"random", NULL}, CLUSTERED = {"clustered", make_tight_clusters},
                   ILL_CONDITIONED = {"ill-conditioned", make_b_ill_conditioned};
static const input *const INPUTS[] = {&CLUSTERED, &ILL_CONDITIONED, &RANDOM};

/* The costliest to judge come first. Judging itype 3 takes too long above the smallest order. */
static const struct shape {
    int n;
    eigmux_type type;
    int itype;
    bool is_random_only;
} SHAPES[] = {
    {2049, EIGMUX_COMPLEX128, 1, true},  {2048, EIGMUX_COMPLEX128, 1, true},
    {3073, EIGMUX_FLOAT64, 2, true},     {3072, EIGMUX_FLOAT64, 1, true},
    {3073, EIGMUX_FLOAT32, 1, true},     {2561, EIGMUX_FLOAT32, 1, true},
    {1536, EIGMUX_COMPLEX128, 1, false}, {2049, EIGMUX_COMPLEX64, 1, true},
    {1400, EIGMUX_COMPLEX128, 1, false}, {1537, EIGMUX_COMPLEX128, 1, true},
    {2048, EIGMUX_FLOAT64, 1, false},    {2049, EIGMUX_FLOAT64, 1, false},
    {2048, EIGMUX_FLOAT32, 2, true},     {1025, EIGMUX_COMPLEX64, 1, false},
    {1024, EIGMUX_COMPLEX128, 2, true},  {1536, EIGMUX_FLOAT32, 1, false},
    {1025, EIGMUX_FLOAT64, 2, false},    {1024, EIGMUX_FLOAT64, 1, false},
    {513, EIGMUX_COMPLEX128, 3, false},  {513, EIGMUX_COMPLEX64, 2, false},
    {513, EIGMUX_FLOAT64, 3, false},     {513, EIGMUX_FLOAT32, 1, false},
};

static void verify_problem(void *unused, int k)
{
    (void)unused;
    const struct shape *shape = &SHAPES[k / COUNT_OF(INPUTS)];
    const input *kind = INPUTS[k % COUNT_OF(INPUTS)];
    if (shape->is_random_only && kind != &RANDOM)
        return;
    subject s = subject_of(kind->name, pencil_random(shape->type, shape->itype, shape->n, k));
    call c = {
        .via = interface_in_turn(k + k / INTERFACE_COUNT, true), .jobz = 'V', .uplo = "LU"[k % 2]};
    if (kind->make) {
        kind->make(&s.pencil);
        subject_verify(&s, &c);
    } else {
        subject_verify_both_jobs(&s, c);
    }
    subject_free(&s);
}

/* LAPACK gains little from threads, so each core gets problems of its own. */
static void random_clustered_and_ill_conditioned(void)
{
    skip_unless_full_on_gpu();
    cores_share(COUNT_OF(SHAPES) * COUNT_OF(INPUTS), verify_problem, NULL);
}

static void clustered_and_ill_conditioned_at_5000(void)
{
    skip_unless_full_on_gpu();
    const int threads = cores_give_blas(cores_count());
    for (int k = 0; k < (int)COUNT_OF(INPUTS) && INPUTS[k]->make; k++) {
        subject s = subject_of(INPUTS[k]->name, pencil_random(EIGMUX_FLOAT64, 1, 5000, k));
        INPUTS[k]->make(&s.pencil);
        subject_verify(&s, &(call){.via = &INTERFACES[VIA_C], .jobz = 'V', .uplo = "LU"[k]});
        subject_free(&s);
    }
    cores_give_blas(threads);
}

GROUP(large, CASE(random_clustered_and_ill_conditioned),
      CASE(clustered_and_ill_conditioned_at_5000))
