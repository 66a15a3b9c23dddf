/* Batches of large members, and those that a GPU takes in several parts. */
#include "tests/system/conformance/harness/batch.h"

static void verify_with_one_bad(int k, int n, int count, int bad, int via)
{
    batch b = batch_random(k, n, count);
    b.wanted[bad] = k % 2 ? spoil_with_nan(&b.members[bad]) : spoil_minor(&b.members[bad], n - 1);
    batch_verify(
        &b,
        (call){.via = &INTERFACES[via], .jobz = k % 5 == 3 ? 'N' : 'V', .uplo = variant_uplo(k)});
}

/* The variants go on from `first`. */
static void verify_variants(int first, int variants, int n, int count)
{
    for (int k = first; k < first + variants; k++)
        verify_with_one_bad(k, n, count, k % count, (k + k / PENCIL_TYPES) % BATCH_INTERFACES);
}

static void of_order_65(void)
{
    verify_variants(0, by_form(12, 4, 1), 65, 5);
}

static void of_order_130(void)
{
    verify_variants(5, by_form(8, 2, 1), 130, 3);
}

static void of_orders_300_and_520(void)
{
    skip_unless_full_on_gpu();
    verify_variants(0, PENCIL_TYPES, 300, 9);
    verify_variants(PENCIL_TYPES, PENCIL_TYPES, 520, 4);
}

static void forty_of_order_520(void)
{
    skip_unless_full_on_gpu();
    verify_with_one_bad(0, 520, 40, 27, VIA_BUFFERS);
}

static void twenty_thousand_of_order_three(void)
{
    if (suite_form() != FULL)
        skip_because("the shorter forms have fewer solves");
    verify_with_one_bad(1, 3, 20000, 16384, VIA_BUFFERS);
}

/* More members than 32,768, where batched solvers have stopped. */
static void forty_thousand_of_order_three(void)
{
    if (suite_form() == REDUCED)
        skip_because("the reduced form has few solves");
    verify_with_one_bad(0, 3, 40000, 32769, VIA_C);
}

GROUP(long_batch, CASE(of_order_65), CASE(of_order_130), CASE(of_orders_300_and_520),
      CASE(forty_of_order_520), CASE(twenty_thousand_of_order_three),
      CASE(forty_thousand_of_order_three))
