/* Batches, packed and strided, in which one bad member spoils no other. */
#include "tests/system/conformance/harness/batch.h"

static call call_in_turn(int k)
{
    return (call){.via = &INTERFACES[(k + k / PENCIL_TYPES) % BATCH_INTERFACES],
                  .jobz = k % 5 == 3 ? 'N' : 'V',
                  .uplo = variant_uplo(k)};
}

static void packed(void)
{
    static const struct {
        int n, count;
    } shapes[] = {{3, 2}, {1, 5}, {2, 1}, {17, 7}, {40, 9}};
    int variants = by_form(VARIANTS, 8, 4);
    for (int k = 0; k < by_form(5, 5, 1) * variants; k++) {
        batch b = batch_random(k, shapes[k / variants].n, shapes[k / variants].count);
        batch_verify(&b, call_in_turn(k));
    }
}

static void strided_with_and_without_b(void)
{
    for (int k = 0; k < by_form(2 * VARIANTS, VARIANTS, 3); k++) {
        interface via = interface_general(k % PLACES);
        via.vectors_apart = k / 3 % 2;
        via.factor = k / 6 % 3;
        batch b = batch_random(k + k / 12, k % 7 ? 6 : 50, 3);
        for (int member = 0; k % 4 == 2 && member < b.count; member++)
            pencil_drop_b(&b.members[member]);
        call c = call_in_turn(k);
        batch_verify(&b, (call){&via, c.jobz, c.uplo, .pad = k % 2, .skew = k % 5, .gap = 1 + k});
    }
}

static void bad_members_spoil_no_other(void)
{
    for (int k = 0; k < by_form(VARIANTS, 12, 3); k++) {
        batch b = batch_random(k, k % 3 ? 5 : 45, 4);
        int indefinite = k % 4, invalid = (k + 1 + k / 4 % 3) % 4;
        b.wanted[indefinite] = spoil_minor(&b.members[indefinite], 1 + k % 5);
        if (k % 2 == 0)
            b.wanted[invalid] = spoil_with_nan(&b.members[invalid]);
        batch_verify(&b, call_in_turn(k));
    }
}

static void info_may_be_null(void)
{
    double a[] = {6, 1, 20}, b[] = {4, -1, 16}, w[] = {-1, -1, -1};
    expect_failure(eigmux_dsygvd_batched(NULL, 1, 'N', 'L', 1, a, b, w, 3, NULL), 2, "2 of 3");
    expect(w[0] == 1.5 && w[1] == -1 && w[2] == 1.25, "w is %g, %g, %g", w[0], w[1], w[2]);
}

static void nothing_to_solve(void)
{
    double a = 6, b = 4, w = -1;
    int info[] = {7, 7, 7};
    expect_success(eigmux_dsygvd_batched(NULL, 1, 'V', 'L', 1, &a, &b, &w, 0, info));
    expect_equal(info[0], 7);
    expect_success(eigmux_dsygvd_batched(NULL, 1, 'V', 'L', 0, &a, &b, &w, 2, info));
    expect(info[0] == 0 && info[1] == 0 && info[2] == 7, "info is %d, %d, %d", info[0], info[1],
           info[2]);
    expect_failure(eigmux_dsygvd_batched(NULL, 1, 'V', 'L', 1, &a, &b, &w, -1, info), EIGMUX_EINVAL,
                   "count");
    expect(a == 6 && b == 4 && w == -1, "a, b and w are %g, %g and %g", a, b, w);
}

GROUP(batches, CASE(packed), CASE(strided_with_and_without_b), CASE(bad_members_spoil_no_other),
      CASE(info_may_be_null), CASE(nothing_to_solve))
