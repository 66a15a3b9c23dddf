/* Device buffers and eigmux_alloc. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/pencil.h"
#include "tests/system/conformance/harness/route.h"
#include "tests/system/conformance/harness/subject.h"

static const size_t SIZES[] = {1, 7, 4096, 100001, (9 << 20) + 5};

static char *random_bytes(size_t bytes, uint64_t seed)
{
    uint64_t *words = zeroed(bytes / 8 + 1, 8);
    for (size_t k = 0; k <= bytes / 8; k++)
        words[k] = random_bits(&seed);
    return (char *)words;
}

static void expect_contents(eigmux_buffer *buffer, size_t offset, const char *wanted, size_t bytes)
{
    block seen = block_create(ORDINARY, bytes, 0);
    block_store(&seen);
    memcpy(block_wanted(&seen), wanted, bytes);
    expect_success(eigmux_buffer_download(NULL, buffer, offset, block_array(&seen).host, bytes));
    block_expect_wanted(&seen, "the download");
    block_free(&seen);
}

static void a_buffer_is_zero_even_where_another_was(void)
{
    for (int k = 0; k < 3 * COUNT_OF(SIZES); k++) {
        size_t bytes = SIZES[k / 3];
        describe("%zu bytes, round %d", bytes, k % 3);
        char *zeros = zeroed(bytes, 1), *dirt = random_bytes(bytes, k);
        eigmux_buffer *buffer = NULL;
        if (expect_success(eigmux_buffer_alloc(NULL, bytes, &buffer))) {
            expect_equal(eigmux_buffer_size(buffer), bytes);
            expect_contents(buffer, 0, zeros, bytes);
            expect_success(eigmux_buffer_upload(NULL, buffer, 0, dirt, bytes));
            expect_contents(buffer, 0, dirt, bytes);
        }
        eigmux_buffer_free(buffer);
        free(dirt);
        free(zeros);
    }
}

static void copies_at_any_byte_offset(void)
{
    enum { AROUND = 301 };
    for (int k = 0; k < 2 * COUNT_OF(SIZES); k++) {
        size_t bytes = SIZES[k / 2], offset = 1 + 29 * k, whole = bytes + AROUND;
        describe("%zu bytes at %zu, from %s memory", bytes, offset, PLACE_NAMES[k % 2]);
        char *wanted = random_bytes(whole, k), *patch = random_bytes(bytes, ~k);
        block source = block_create(k % 2 ? SHARED : ORDINARY, bytes + 1, 0);
        char *unaligned = (char *)block_array(&source).host + 1;
        eigmux_buffer *buffer = NULL;
        expect_success(eigmux_buffer_alloc(NULL, whole, &buffer));
        expect_success(eigmux_buffer_upload(NULL, buffer, 0, wanted, whole));
        memcpy(unaligned, patch, bytes);
        expect_success(eigmux_buffer_upload(NULL, buffer, offset, unaligned, bytes));
        memcpy(wanted + offset, patch, bytes);
        expect_contents(buffer, 0, wanted, whole);
        expect_success(eigmux_buffer_download(NULL, buffer, AROUND, unaligned, bytes));
        expect(memcmp(unaligned, wanted + AROUND, bytes) == 0, "the buffer's end is wrong");
        eigmux_buffer_free(buffer);
        block_free(&source);
        free(patch);
        free(wanted);
    }
}

static void copies_out_of_bounds_are_refused(void)
{
    static const size_t ranges[][2] = {
        {0, 17}, {16, 1}, {17, 1}, {SIZE_MAX, 2}, {(size_t)1 << 32, 1}};
    char zeros[32] = {0}, text[32] = "neither copied nor overwritten";
    eigmux_buffer *buffer = NULL;
    expect_success(eigmux_buffer_alloc(NULL, 16, &buffer));
    for (int k = 0; k < COUNT_OF(ranges); k++) {
        size_t offset = ranges[k][0], bytes = ranges[k][1];
        describe("%zu bytes at %zu of 16", bytes, offset);
        expect_failure(eigmux_buffer_upload(NULL, buffer, offset, text, bytes), EIGMUX_EINVAL, "");
        expect_failure(eigmux_buffer_download(NULL, buffer, offset, text, bytes), EIGMUX_EINVAL,
                       "");
    }
    describe("an end that wraps around");
    expect(eigmux_buffer_upload(NULL, buffer, 2, text, SIZE_MAX) <= EIGMUX_EINVAL, "it was taken");
    expect(eigmux_buffer_download(NULL, buffer, 2, text, SIZE_MAX) <= EIGMUX_EINVAL,
           "it was taken");
    describe("missing arguments");
    expect_failure(eigmux_buffer_upload(NULL, NULL, 0, text, 1), EIGMUX_EINVAL, "");
    expect_failure(eigmux_buffer_download(NULL, buffer, 0, NULL, 1), EIGMUX_EINVAL, "");
    expect_success(eigmux_buffer_upload(NULL, buffer, 16, text, 0));
    expect_contents(buffer, 0, zeros, 16);
    expect(strcmp(text, "neither copied nor overwritten") == 0, "the host array was written");
    eigmux_buffer_free(buffer);
}

static void a_buffer_of_no_bytes(void)
{
    char byte = 0;
    eigmux_buffer *buffer = NULL;
    if (!expect_success(eigmux_buffer_alloc(NULL, 0, &buffer)))
        return;
    expect_equal(eigmux_buffer_size(buffer), 0);
    expect_success(eigmux_buffer_upload(NULL, buffer, 0, &byte, 0));
    expect_success(eigmux_buffer_download(NULL, buffer, 0, &byte, 0));
    expect_failure(eigmux_buffer_upload(NULL, buffer, 0, &byte, 1), EIGMUX_EINVAL, "");
    eigmux_array empty = {.buffer = buffer};
    expect_success(eigmux_add(NULL, EIGMUX_INT32, 0, &empty, &empty, &empty));
    eigmux_buffer_free(buffer);
    eigmux_buffer_free(NULL);
}

static void a_buffer_too_big_for_the_device(void)
{
    size_t sizes[] = {2 * daemon_device(0).total_bytes, (size_t)1 << 62, SIZE_MAX};
    for (int k = 0; k < COUNT_OF(sizes); k++) {
        describe("%zu bytes", sizes[k]);
        eigmux_buffer *buffer = NULL;
        expect_no_room(eigmux_buffer_alloc(NULL, sizes[k], &buffer));
        expect(!buffer, "there is a buffer");
        eigmux_buffer_free(buffer);
    }
    expect_serving();
}

static const char GREETING[] = "from the first connection";

static void allocate_and_close(void *buffer, int thread)
{
    eigmux *mux = thread ? eigmux_connect(NULL) : NULL;
    eigmux_buffer **mine = (eigmux_buffer **)buffer + thread;
    expect_success(eigmux_buffer_alloc(mux, sizeof GREETING, mine));
    expect_success(eigmux_buffer_upload(mux, *mine, 0, GREETING, sizeof GREETING));
    eigmux_close(mux);
}

static void read_and_free(void *buffers, int thread)
{
    eigmux_buffer *other = ((eigmux_buffer **)buffers)[1 - thread];
    expect_contents(other, 0, GREETING, sizeof GREETING);
    eigmux_buffer_free(other);
}

/* With this thread's connection closed too, the process has none left between the two steps. */
static void a_buffer_outlives_its_connection_and_thread(void)
{
    eigmux_buffer *buffers[2] = {NULL, NULL};
    eigmux_close(NULL);
    in_threads(2, allocate_and_close, buffers);
    in_threads(2, read_and_free, buffers);
}

static void alloc_is_aligned(void)
{
    for (int k = 0; k < COUNT_OF(SIZES); k++) {
        describe("%zu bytes", SIZES[k]);
        char *memory = eigmux_alloc(SIZES[k]);
        if (expect(memory && (uintptr_t)memory % 256 == 0, "the address is %p", (void *)memory))
            memset(memory, 1, SIZES[k]);
        eigmux_free(memory);
    }
}

static void alloc_of_no_bytes_and_of_too_many(void)
{
    void *first = eigmux_alloc(0), *second = eigmux_alloc(0);
    expect(first && second && first != second, "the addresses are %p and %p", first, second);
    eigmux_free(first);
    eigmux_free(second);
    eigmux_free(NULL);
    for (int shift = 0; shift < 3; shift++) {
        expect(!eigmux_alloc(SIZE_MAX >> shift), "%zu bytes were allocated", SIZE_MAX >> shift);
        expect_no_room(eigmux_last_status());
    }
}

static size_t small_length(int k)
{
    return 1 + k * 37 % 300;
}

static int32_t *small_array(int k)
{
    int32_t *array = eigmux_alloc(small_length(k) * sizeof *array);
    if (!expect(array && (uintptr_t)array % 256 == 0, "array %d is at %p", k, (void *)array))
        abort();
    for (size_t i = 0; i < small_length(k); i++)
        array[i] = k;
    return array;
}

/* More than a process has descriptors, with every third freed and allocated anew. */
static void thousands_of_small_arrays(void)
{
    enum { ARRAY_COUNT = 5000 };
    int32_t **arrays = zeroed(ARRAY_COUNT, sizeof *arrays);
    int step = by_form(7, 7, 499);
    for (int k = 0; k < ARRAY_COUNT; k++)
        arrays[k] = small_array(k);
    for (int k = 0; k < ARRAY_COUNT; k += 3)
        eigmux_free(arrays[k]);
    for (int k = (ARRAY_COUNT - 1) / 3 * 3; k >= 0; k -= 3)
        arrays[k] = small_array(k);
    for (int k = 0; k < ARRAY_COUNT; k += step)
        if (expect_success(eigmux_iadd(NULL, small_length(k), arrays[k], arrays[k], arrays[k])))
            expect_add_route(small_length(k), false);
    for (int k = 0; k < ARRAY_COUNT; k++) {
        size_t wrong = 0;
        for (size_t i = 0; i < small_length(k); i++)
            wrong += arrays[k][i] != (k % step ? k : 2 * k);
        expect(wrong == 0, "array %d has %zu wrong elements", k, wrong);
        eigmux_free(arrays[k]);
    }
    free(arrays);
}

GROUP(memory, CASE(a_buffer_is_zero_even_where_another_was), CASE(copies_at_any_byte_offset),
      CASE(copies_out_of_bounds_are_refused), CASE(a_buffer_of_no_bytes),
      CASE(a_buffer_too_big_for_the_device), CASE(a_buffer_outlives_its_connection_and_thread),
      CASE(alloc_is_aligned), CASE(alloc_of_no_bytes_and_of_too_many),
      CASE(thousands_of_small_arrays))
