#include "tests/system/conformance/harness/block.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/scalar.h"
#include "tests/system/conformance/harness/suite.h"

enum { GUARD_BYTES = 256 };

const char *const PLACE_NAMES[PLACES] = {"ordinary", "eigmux_alloc", "buffer"};

/* Such a word is a quiet NaN as a float, and as the high half of a double. */
static void fill_with_nans(void *memory, size_t bytes)
{
    static atomic_uint blocks;
    uint32_t salt = 7919 * blocks++;
    uint32_t *words = memory;
    for (size_t k = 0; k < bytes / sizeof *words; k++)
        words[k] = 0xfff80000 | (uint32_t)(salt + k);
}

block block_create(place where, size_t bytes, size_t skew)
{
    block b = {.place = where, .start = GUARD_BYTES + skew};
    b.bytes = b.start + bytes + GUARD_BYTES;
    b.wanted = zeroed(b.bytes, 1);
    fill_with_nans(b.wanted, b.bytes);
    b.memory = where == SHARED ? eigmux_alloc(b.bytes) : zeroed(b.bytes, 1);
    if (!expect(b.memory, "eigmux_alloc(%zu) failed: %s", b.bytes, eigmux_last_error()))
        abort();
    if (where == DEVICE)
        expect_success(eigmux_buffer_alloc(NULL, b.bytes, &b.buffer));
    return b;
}

void block_free(block *b)
{
    if (b->buffer)
        eigmux_buffer_free(b->buffer);
    if (b->place == SHARED)
        eigmux_free(b->memory);
    else
        free(b->memory);
    free(b->wanted);
    *b = (block){0};
}

void *block_wanted(const block *b)
{
    return b->wanted ? b->wanted + b->start : NULL;
}

void block_store(const block *b)
{
    if (b->buffer)
        expect_success(eigmux_buffer_upload(NULL, b->buffer, 0, b->wanted, b->bytes));
    else if (b->memory)
        memcpy(b->memory, b->wanted, b->bytes);
}

eigmux_array block_array(const block *b)
{
    if (b->place == DEVICE)
        return (eigmux_array){.buffer = b->buffer, .offset = (int64_t)b->start};
    return (eigmux_array){.host = b->memory ? b->memory + b->start : NULL};
}

void block_fetch(const block *b)
{
    if (b->buffer)
        expect_success(eigmux_buffer_download(NULL, b->buffer, 0, b->memory, b->bytes));
}

const void *block_seen(const block *b)
{
    return b->memory ? b->memory + b->start : NULL;
}

void block_expect_wanted(const block *b, const char *name)
{
    if (!b->memory || memcmp(b->memory, b->wanted, b->bytes) == 0)
        return;
    size_t first = 0, wrong = 0;
    for (size_t k = 0; k < b->bytes; k++)
        if (b->memory[k] != b->wanted[k] && wrong++ == 0)
            first = k;
    record_failure("%s (%s, %zu bytes) has %zu bytes that it should not, the first at offset %td",
                   name, PLACE_NAMES[b->place], b->bytes - b->start - GUARD_BYTES, wrong,
                   (ptrdiff_t)first - (ptrdiff_t)b->start);
}
