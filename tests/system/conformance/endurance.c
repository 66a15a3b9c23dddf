/* A failing solve leaks nothing, however often it is tried. */
#include <stdio.h>

#include "tests/system/conformance/harness/batch.h"
#include "tests/system/conformance/harness/proc.h"

/* The driver hands out memory in pieces of 2 MiB. Its least allocation, lost 10,000 times, is 5. */
enum { SLACK_BYTES = 2 << 20 };

static void fail_repeatedly(staged *s, int info, int rounds)
{
    for (int round = 0; round < rounds; round++)
        if (!expect_failure(s->call.via->invoke(&s->problem), info, "positive definite"))
            return;
}

/* A CPU's free memory changes with every other program, so there the daemon's own is watched. */
static int64_t bytes_in_use(void)
{
    if (daemon_has_gpu()) {
        eigmux_device_info device = daemon_device(0);
        return device.total_bytes - device.free_bytes;
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/%lld/status", (long long)daemon_status().pid);
    int64_t kibibytes = number_in_file(path, "VmRSS:");
    expect(kibibytes > 0, "%s gives no VmRSS", path);
    return kibibytes * 1024;
}

static void indefinite_b_ten_thousand_times(void)
{
    if (suite_form() != FULL)
        skip_because("a sanitizer finds leaks by itself, and holds on to freed memory");
    pencil p = variant_pencil(0, 70);
    int info = spoil_minor(&p, 40);
    call c = {.via = &INTERFACES[VIA_C], .jobz = 'V', .uplo = 'L'};
    call_describe(&c, "indefinite", &p);
    staged s = call_stage(&c, &p);
    expect_success(eigmux_set_device(NULL, 0));

    fail_repeatedly(&s, info, 100);
    int64_t used = bytes_in_use(), regions = daemon_status().region_bytes;
    fail_repeatedly(&s, info, 10000);
    int64_t growth = bytes_in_use() - used;
    expect(growth <= SLACK_BYTES, "%lld more bytes are in use", (long long)growth);
    expect(daemon_status().region_bytes <= regions, "more shared memory is attached");

    answer a = call_gather(&s, info);
    answer_free(&a);
    pencil_free(&p);
    expect_success(eigmux_set_device(NULL, EIGMUX_ANY_DEVICE));
    expect_serving();
}

GROUP(endurance, CASE(indefinite_b_ten_thousand_times))
