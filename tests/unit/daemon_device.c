/* Workspaces on a test device of 100 MiB, in simulated time. */
#include "daemon/device.h"
#include "tests/unit/unit.h"

#define MIB ((size_t)1 << 20)

static size_t used;
static device gpu;

static int describe(int ordinal UNUSED, eigmux_device_info *info, fault *f UNUSED)
{
    info->total_bytes = 100 * MIB;
    info->free_bytes = (int64_t)(100 * MIB - used);
    return 0;
}

static int alloc(int ordinal UNUSED, size_t bytes, char **memory, fault *f)
{
    if (used + bytes > 100 * MIB)
        return FAIL(f, EIGMUX_ENOMEM, "full");
    used += bytes;
    *memory = (char *)&used;
    return 0;
}

static void release(int ordinal UNUSED, char *memory UNUSED, size_t bytes)
{
    used -= bytes;
}

static void open_device(void)
{
    static const backend counter = {.describe = describe, .alloc = alloc, .free = release};
    fault f;
    used = 0;
    assert_int_equal(device_open(&gpu, &counter, 0, &f), 0);
}

static workspace borrow(size_t mib, double now)
{
    workspace borrowed;
    fault f;
    assert_int_equal(device_borrow(&gpu, mib * MIB, now, &borrowed, &f), 0);
    return borrowed;
}

CASE(a_workspace_goes_back_once_no_job_has_needed_it)
{
    open_device();
    const workspace running = borrow(10, 0);
    device_return(&gpu, borrow(80, 10));
    device_trim(&gpu, 9);
    assert_int_equal(used, 90 * MIB);
    device_return(&gpu, borrow(1, 50)); /* takes the large one, and does not need it */
    device_trim(&gpu, 20);
    assert_int_equal(used, 10 * MIB);
    assert_int_equal(gpu.workspace_bytes, used);
    device_return(&gpu, running);
    device_return(&gpu, borrow(8, 60));
    device_trim(&gpu, 59);
    assert_int_equal(used, 10 * MIB);
    device_trim(&gpu, 61);
    assert_int_equal(used, 0);
}

CASE(what_fits_later_waits_and_what_cannot_is_refused_with_the_figures)
{
    open_device();
    slab buffer;
    workspace other;
    fault f;
    assert_int_equal(device_alloc(&gpu, 30 * MIB, &buffer, &f), 0);
    const workspace running = borrow(40, 0);
    assert_int_equal(device_borrow(&gpu, 60 * MIB, 0, &other, &f), DEVICE_EBUSY);
    device_return(&gpu, running);
    device_return(&gpu, borrow(60, 0));
    assert_int_equal(device_borrow(&gpu, 71 * MIB, 0, &other, &f), EIGMUX_ENOMEM);
    assert_non_null(strstr(f.message, "it needs 71 MiB, and 70 of 100 MiB are free"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_workspace_goes_back_once_no_job_has_needed_it),
        cmocka_unit_test(what_fits_later_waits_and_what_cannot_is_refused_with_the_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
