/* Every type, itype, jobz and uplo, through every interface, at sizes around the powers of two. */
#include "tests/system/conformance/harness/subject.h"

static void verify_variant(int k, int n, int first_interface, int interfaces)
{
    subject s = subject_of("random", variant_pencil(k, n));
    for (int turn = first_interface; turn < first_interface + interfaces; turn++)
        subject_verify_both_jobs(&s, (call){.via = interface_in_turn(turn, true),
                                            .uplo = variant_uplo(k),
                                            .pad = (k / 2 + turn) % 2});
    subject_free(&s);
}

/* Tries `variants` of the variants at each size, going on from where the size before left off. */
static void sweep(const int *sizes, int size_count, int variants, int interfaces)
{
    for (int k = 0; k < size_count * variants; k++)
        verify_variant(k, sizes[k / variants], k + k / INTERFACE_COUNT, interfaces);
}

static void order_zero(void)
{
    sweep((int[]){0}, 1, VARIANTS, INTERFACE_COUNT);
}

static void orders_up_to_33(void)
{
    static const int sizes[] = {1, 2, 3, 4, 7, 15, 16, 17, 31, 32, 33};
    sweep(sizes, COUNT_OF(sizes), by_form(VARIANTS, VARIANTS, 2),
          by_form(INTERFACE_COUNT, INTERFACE_COUNT, 1));
}

static void orders_around_64(void)
{
    static const int sizes[] = {63, 64, 65};
    sweep(sizes, COUNT_OF(sizes), by_form(VARIANTS, VARIANTS, 2), by_form(3, 1, 1));
}

static void orders_around_128(void)
{
    static const int sizes[] = {129, 127, 128};
    sweep(sizes, by_form(3, 3, 1), by_form(VARIANTS, 8, 1), 1);
}

static void orders_around_256(void)
{
    static const int sizes[] = {257, 255, 256};
    sweep(sizes, by_form(3, 2, 1), by_form(12, 4, 1), 1);
}

/* The library copies arrays of this size on several threads. */
static void arrays_of_several_mebibytes(void)
{
    if (suite_form() == REDUCED)
        skip_because("the reduced form has no large problems");
    subject real = subject_of("random", pencil_random(EIGMUX_FLOAT64, 1, 1031, 1));
    subject_verify(&real, &(call){.via = &INTERFACES[VIA_C], .jobz = 'V', .uplo = 'U', .pad = 1});
    if (suite_form() == FULL) {
        subject_verify(&real, &(call){.via = &INTERFACES[VIA_BUFFERS], .jobz = 'V', .uplo = 'U'});
        subject_verify(&real, &(call){.via = &INTERFACES[VIA_SUBMIT], .jobz = 'V', .uplo = 'L'});
    }
    subject_free(&real);
}

GROUP(sizes, CASE(order_zero), CASE(orders_up_to_33), CASE(orders_around_64),
      CASE(orders_around_128), CASE(orders_around_256), CASE(arrays_of_several_mebibytes))
