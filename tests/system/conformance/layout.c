/* LAPACK's contract on what is read and written, wherever and however the arrays lie. */
#include <ctype.h>
#include <math.h>

#include "tests/system/conformance/harness/subject.h"

/* Ordinary arrays of the first order travel in the message, those of the second in shared memory.
 */
static int order_in_turn(int k)
{
    return k % 2 ? 70 : 9;
}

/* Tries the call with `variants` variants at each of the two orders, through each interface in
 * turn unless the call names one. */
static void try_call(const char *name, call c, int variants)
{
    static int turn;
    const interface *named = c.via;
    for (int k = 0; k < 2 * variants; k++, turn++) {
        int variant = turn / 2;
        subject s = subject_of(name, variant_pencil(variant, order_in_turn(turn)));
        c.via = named ? named : interface_in_turn(variant + variant / INTERFACE_COUNT, true);
        c.uplo = variant_uplo(variant);
        subject_verify_both_jobs(&s, c);
        subject_free(&s);
    }
}

static void lower_case_letters(void)
{
    for (int k = 0; k < by_form(VARIANTS, VARIANTS, 2); k++) {
        subject s = subject_of("lower case", variant_pencil(k, 6));
        call c = {.via = interface_in_turn(k + k / INTERFACE_COUNT, true), .jobz = 'v'};
        c.uplo = (char)tolower(variant_uplo(k));
        subject_verify(&s, &c);
        c.jobz = 'n';
        subject_verify(&s, &c);
        subject_free(&s);
    }
}

static void leading_dimensions_far_above_n(void)
{
    try_call("long columns", (call){.pad = 1000}, by_form(12, 6, 1));
}

/* Every other case has NaN there, which a search for the largest entry can pass over. */
static void numbers_in_the_other_triangle(void)
{
    try_call("huge other triangle", (call){.filler = FILL_LARGEST}, by_form(VARIANTS, 8, 1));
    try_call("zero other triangle", (call){.filler = FILL_ZERO}, by_form(VARIANTS, 8, 0));
    try_call("both triangles", (call){.filler = FILL_MIRROR}, by_form(VARIANTS, 8, 0));
}

static void try_diagonal(const char *name, double imaginary, int rounds)
{
    for (int k = 0; k < rounds; k++) {
        eigmux_type type = k % 2 ? EIGMUX_COMPLEX64 : EIGMUX_COMPLEX128;
        subject s = subject_of(name, pencil_random(type, 1 + k % 3, order_in_turn(k / 12), k));
        if (k % 5 == 3)
            pencil_drop_b(&s.pencil);
        subject_verify_both_jobs(&s, (call){.via = interface_in_turn(k + k / 6, s.pencil.b),
                                            .uplo = variant_uplo(k / 2),
                                            .diagonal = imaginary});
        subject_free(&s);
    }
}

static void imaginary_parts_of_a_diagonal_are_ignored(void)
{
    try_diagonal("NaN on the diagonal", NAN, by_form(24, 24, 4));
    try_diagonal("Inf on the diagonal", INFINITY, by_form(12, 6, 0));
    try_diagonal("1e30 on the diagonal", 1e30, by_form(24, 6, 0));
}

static void standard_problem(void)
{
    static const int sizes[] = {33, 1, 0, 2, 3, 16, 70, 131};
    int variants = by_form(8, 8, 4);
    for (int k = 0; k < by_form(8, 7, 1) * variants; k++) {
        subject s = subject_of("standard", variant_pencil(k, sizes[k / variants]));
        pencil_drop_b(&s.pencil);
        subject_verify_both_jobs(
            &s, (call){.via = interface_in_turn(k, false), .uplo = variant_uplo(k), .pad = k % 5});
        subject_free(&s);
    }
}

/* An odd skew leaves a complex array aligned only as its parts are, which is all that C asks. */
static void arrays_at_odd_offsets(void)
{
    for (place where = 0; where < PLACES; where++) {
        interface via = interface_general(where);
        try_call("odd offset", (call){.via = &via, .skew = 1}, by_form(12, 4, 2));
        try_call("odd offset", (call){.via = &via, .skew = 7, .pad = 2}, by_form(4, 4, 0));
    }
}

static void every_mixture_of_placements(void)
{
    enum { MIXTURES = 3 * 3 * 3 * 3 * 3 };
    for (int mixture = 0; mixture < MIXTURES; mixture += by_form(1, 4, 41)) {
        interface via = interface_general(ORDINARY);
        char name[] = "a, b, w, vectors, factor in .....";
        for (int array = 0, rest = mixture; array < ARRAYS; array++, rest /= PLACES) {
            via.places[array] = rest % PLACES;
            name[sizeof name - 1 - ARRAYS + array] = "OSD"[rest % PLACES];
        }
        via.name = name;
        via.vectors_apart = true;
        via.factor = FACTOR_APART;
        int k = mixture + mixture / VARIANTS;
        subject s = subject_of("mixed", variant_pencil(k, mixture % 5 ? 9 : 70));
        subject_verify(&s,
                       &(call){.via = &via, .jobz = 'V', .uplo = variant_uplo(k), .pad = k % 2});
        subject_free(&s);
    }
}

static void each_output_over_its_input_or_apart(void)
{
    for (int k = 0; k < 2 * 3 * PLACES; k += by_form(1, 1, 5)) {
        interface via = interface_general(k % PLACES);
        via.factor = k / PLACES % 3;
        via.vectors_apart = k / PLACES / 3;
        try_call("outputs", (call){.via = &via}, 1);
    }
}

/* Leaves at zero every field of the problem that has a default. */
static void verify_defaults(subject *s, const call *meant)
{
    staged st = call_stage(meant, &s->pencil);
    eigmux_problem problem = {.size = sizeof problem,
                              .n = s->pencil.n,
                              .a.host = st.arrays[ARRAY_A].host,
                              .b.host = st.arrays[ARRAY_B].host,
                              .w.host = st.arrays[ARRAY_W].host,
                              .vectors.host = st.arrays[ARRAY_VECTORS].host};
    answer a = call_gather(&st, eigmux_solve(NULL, &problem));
    subject_judge(s, meant, a.members);
    answer_free(&a);
}

static void zero_means_the_default(void)
{
    subject s = subject_of("defaults", pencil_random(EIGMUX_FLOAT64, 1, 10, 1));
    interface via = interface_general(ORDINARY);
    via.factor = FACTOR_UNWANTED;
    via.vectors_apart = true;
    verify_defaults(&s, &(call){.via = &via, .jobz = 'V', .uplo = 'L'});
    via.vectors_apart = false;
    verify_defaults(&s, &(call){.via = &via, .jobz = 'N', .uplo = 'L'});
    subject_free(&s);
}

GROUP(layout, CASE(lower_case_letters), CASE(leading_dimensions_far_above_n),
      CASE(numbers_in_the_other_triangle), CASE(imaginary_parts_of_a_diagonal_are_ignored),
      CASE(standard_problem), CASE(arrays_at_odd_offsets), CASE(every_mixture_of_placements),
      CASE(each_output_over_its_input_or_apart), CASE(zero_means_the_default))
