#include "proto/frame.h"

#include "proto/wire.h"

#include <stdbool.h>

/* After its tag a value has a big-endian count of `width` bytes. Then come `fixed` bytes, and for
 * each unit of the count either `children` values or, where that is 0, one byte. */
typedef struct format {
    uint8_t width, fixed, children;
    uint8_t count; /* where the tag itself holds it */
} format;

enum { FIRST_TAG = 0xc0, UNUSED_TAG = 0xc1 };

/* clang-format off */
static const format tagged[32] = {
    {0}, {0}, {0}, {0},                                     /* nil, unused, false, true */
    {1, 0, 0, 0}, {2, 0, 0, 0}, {4, 0, 0, 0},               /* bin */
    {1, 1, 0, 0}, {2, 1, 0, 0}, {4, 1, 0, 0},               /* ext */
    {0, 4, 0, 0}, {0, 8, 0, 0},                             /* float */
    {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0}, /* uint */
    {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0}, /* int */
    {0, 2, 0, 0}, {0, 3, 0, 0}, {0, 5, 0, 0}, {0, 9, 0, 0}, {0, 17, 0, 0}, /* fixext */
    {1, 0, 0, 0}, {2, 0, 0, 0}, {4, 0, 0, 0},               /* str */
    {2, 0, 1, 0}, {4, 0, 1, 0},                             /* array */
    {2, 0, 2, 0}, {4, 0, 2, 0},                             /* map */
};
/* clang-format on */

static format format_of(uint8_t tag)
{
    if (tag < 0x80 || tag >= 0xe0)
        return (format){0};
    if (tag < 0xa0)
        return (format){.children = tag < 0x90 ? 2 : 1, .count = tag & 0x0f};
    if (tag < FIRST_TAG)
        return (format){.count = tag & 0x1f};
    return tagged[tag - FIRST_TAG];
}

int frame_measure(const void *data, size_t size, size_t *length, fault *f)
{
    const uint8_t *byte = data;
    uint64_t pending[WIRE_MESSAGE_DEPTH + 1] = {1}, items = 1, at = 0;
    *length = 0;
    for (int depth = 0; depth >= 0;) {
        if (at >= size)
            return 0;
        if (byte[at] == UNUSED_TAG)
            return FAIL(f, EIGMUX_EPROTOCOL, "the message is not MessagePack");
        const format value = format_of(byte[at++]);
        if (at + value.width > size)
            return 0;
        uint64_t count = value.count;
        for (int i = 0; i < value.width; i++)
            count = count << 8 | byte[at++];
        at += value.fixed + (value.children ? 0 : count);
        items += value.children * count;
        if (at > WIRE_MESSAGE_BYTES)
            return FAIL(f, EIGMUX_ELIMIT, "the message is longer than the limit of %d MiB",
                        WIRE_MESSAGE_BYTES >> 20);
        if (items > WIRE_MESSAGE_ITEMS)
            return FAIL(f, EIGMUX_ELIMIT, "the message has more than the limit of %d values",
                        WIRE_MESSAGE_ITEMS);

        pending[depth]--;
        if (value.children) {
            if (depth == WIRE_MESSAGE_DEPTH)
                return FAIL(f, EIGMUX_ELIMIT, "the message is nested deeper than the limit of %d",
                            WIRE_MESSAGE_DEPTH);
            pending[++depth] = value.children * count;
        }
        while (depth >= 0 && pending[depth] == 0)
            depth--;
    }
    *length = at <= size ? at : 0;
    return 0;
}
