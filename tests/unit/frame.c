#include "proto/frame.h"
#include "proto/wire.h"
#include "tests/unit/unit.h"

#include <msgpack.h>

static int measure(const void *data, size_t size, size_t *length)
{
    fault f;
    return frame_measure(data, size, length, &f);
}

static void pack_random(msgpack_packer *out, unsigned *seed, int depth)
{
    static const char body[70000];
    static const size_t sizes[] = {0, 1, 2, 4, 8, 16, 31, 32, 255, 256, 65535, 65536};
    const size_t size = sizes[(size_t)rand_r(seed) % COUNT_OF(sizes)];
    const int choice = rand_r(seed) % (depth < 3 ? 10 : 8), count = rand_r(seed) % (depth ? 4 : 20);
    const int64_t number = (int64_t)1 << rand_r(seed) % 63;
    switch (choice) {
    case 0:
        msgpack_pack_nil(out);
        break;
    case 1:
    case 2:
        msgpack_pack_int64(out, choice == 1 ? number : -number);
        break;
    case 3:
        msgpack_pack_float(out, 1.5F);
        break;
    case 4:
        msgpack_pack_double(out, 1.5);
        break;
    case 5:
    case 6:
    case 7:
        choice == 5   ? msgpack_pack_str(out, size)
        : choice == 6 ? msgpack_pack_bin(out, size)
                      : msgpack_pack_ext(out, size, 1);
        msgpack_pack_bin_body(out, body, size);
        break;
    default:
        (choice == 8 ? msgpack_pack_array : msgpack_pack_map)(out, (size_t)count);
        for (int i = 0; i < (choice == 8 ? count : 2 * count); i++)
            pack_random(out, seed, depth + 1);
    }
}

CASE(finds_the_end_of_whatever_msgpack_writes)
{
    for (unsigned trial = 0, seed = 1; trial < 2000; trial++) {
        msgpack_sbuffer buffer = {0};
        msgpack_packer out;
        msgpack_packer_init(&out, &buffer, msgpack_sbuffer_write);
        pack_random(&out, &seed, 0);
        const size_t whole = buffer.size;
        msgpack_pack_nil(&out);
        const size_t cuts[] = {0,         whole / 2, (size_t)rand_r(&seed) % whole,
                               whole - 1, whole,     whole + 1};
        for (size_t i = 0; i < COUNT_OF(cuts); i++) {
            size_t length;
            assert_int_equal(measure(buffer.data, cuts[i], &length), 0);
            assert_int_equal(length, cuts[i] < whole ? 0 : whole);
        }
        msgpack_sbuffer_destroy(&buffer);
    }
}

CASE(refuses_huge_counts_from_their_header)
{
    size_t length;
    for (const char *tag = "\xdd\xdf\xc6\xdb\xc9"; *tag; tag++)
        assert_int_equal(measure((char[]){*tag, -1, -1, -1, -1}, 5, &length), EIGMUX_ELIMIT);
    assert_int_equal(measure("\xc1", 1, &length), EIGMUX_EPROTOCOL);
}

CASE(bounds_the_depth)
{
    unsigned char nested[WIRE_MESSAGE_DEPTH + 2];
    size_t length;
    memset(nested, 0x91, sizeof nested);
    nested[WIRE_MESSAGE_DEPTH + 1] = 0;
    assert_int_equal(measure(nested + 1, sizeof nested - 1, &length), 0);
    assert_int_equal(length, sizeof nested - 1);
    assert_int_equal(measure(nested, sizeof nested, &length), EIGMUX_ELIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_end_of_whatever_msgpack_writes),
        cmocka_unit_test(refuses_huge_counts_from_their_header),
        cmocka_unit_test(bounds_the_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
