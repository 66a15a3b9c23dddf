#include "client/heap.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/resource.h>

static char *allocate(size_t bytes)
{
    static char *memory;
    fault f;
    assert_int_equal(heap_alloc(bytes, &memory, &f), 0);
    return memory;
}

static uint64_t region_of(const char *memory)
{
    heap_place found = {0};
    assert_true(heap_locate(memory, &found));
    return found.serial;
}

CASE(blocks_never_overlap)
{
    enum { BLOCKS = 200 };
    struct {
        char *memory;
        size_t size;
    } held[BLOCKS] = {0};
    unsigned seed = 1;
    for (int step = 0; step < 20 * BLOCKS; step++) {
        const int i = step < 19 * BLOCKS ? rand_r(&seed) % BLOCKS : step % BLOCKS;
        size_t changed = 0;
        for (size_t k = 0; k < held[i].size; k++)
            changed += held[i].memory[k] != (char)i;
        assert_int_equal(changed, 0);
        heap_free(held[i].memory);
        if (step < 19 * BLOCKS) {
            held[i].size = (size_t)rand_r(&seed) % ((size_t)1 << rand_r(&seed) % 19);
            held[i].memory = allocate(held[i].size);
            memset(held[i].memory, i, held[i].size);
        }
    }
    heap_trim();
    assert_false(heap_locate(held[0].memory, &(heap_place){0}));
}

CASE(a_freed_region_is_used_again_and_an_abandoned_one_never)
{
    char *first = allocate(3 << 20);
    const uint64_t region = region_of(first);
    heap_free(first);
    char *second = allocate(2 << 20), *neighbour = allocate(1);
    assert_int_equal(region_of(second), region);
    assert_int_equal(region_of(neighbour), region);
    heap_abandon(second);
    char *third = allocate(2 << 20);
    assert_int_not_equal(region_of(third), region);
    heap_free(neighbour);
    assert_false(heap_locate(neighbour, &(heap_place){0}));
    heap_free(third);
    heap_trim();
}

CASE(a_small_block_does_not_hold_a_large_region)
{
    char *large = allocate(64 << 20);
    const uint64_t region = region_of(large);
    heap_free(large);
    char *small = allocate(8);
    assert_int_not_equal(region_of(small), region);
    heap_free(small);
    heap_trim();
}

CASE(empty_regions_take_a_small_part_of_the_daemon_s_limit)
{
    heap_heed_limit(64 << 20);
    char *kept = allocate(4 << 20), *dropped = allocate(5 << 20);
    heap_free(kept);
    heap_free(dropped);
    assert_true(heap_locate(kept, &(heap_place){0}));
    assert_false(heap_locate(dropped, &(heap_place){0}));
    heap_trim();
}

CASE(a_file_size_limit_gives_an_error_and_no_signal)
{
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, before.rlim_max});
    signal(SIGXFSZ, SIG_DFL);
    char *memory;
    fault f;
    const int code = heap_alloc(8 << 20, &memory, &f);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(code, EIGMUX_ELIMIT);
    assert_non_null(strstr(f.message, "ulimit -f"));
    assert_int_equal(heap_alloc(SIZE_MAX, &memory, &f), EIGMUX_ENOMEM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_never_overlap),
        cmocka_unit_test(a_freed_region_is_used_again_and_an_abandoned_one_never),
        cmocka_unit_test(a_small_block_does_not_hold_a_large_region),
        cmocka_unit_test(empty_regions_take_a_small_part_of_the_daemon_s_limit),
        cmocka_unit_test(a_file_size_limit_gives_an_error_and_no_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
