/* More members than 32,768, where batched solvers have stopped. A GPU takes seconds over it. */
#include "tests/system/conformance/harness/batch.h"

static void forty_thousand_of_order_three(void)
{
    if (suite_form() == REDUCED)
        skip_because("the reduced form has few solves");
    batch b = batch_random(0, 3, 40000);
    b.wanted[32769] = spoil_minor(&b.members[32769], 2);
    batch_verify(&b, (call){.via = &INTERFACES[VIA_C], .jobz = 'V', .uplo = 'U'});
}

GROUP(long_batch, CASE(forty_thousand_of_order_three))
