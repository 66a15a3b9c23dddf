/* x = x + x past 2³¹ elements, which needs 8 GiB. */
#include <stdlib.h>

#include "tests/support/scalar.h"
#include "tests/system/conformance/harness/proc.h"
#include "tests/system/conformance/harness/route.h"
#include "tests/system/conformance/harness/suite.h"
#include "tests/system/conformance/harness/sum.h"

static const size_t LENGTH = ((size_t)1 << 31) + 1029;
/* The elements after the add's last, which it must leave alone. */
static const size_t TOTAL = LENGTH + 1024;
static const size_t PIECE = 1 << 22;
static const int64_t BYTES_NEEDED = (int64_t)12 << 30;
enum { THREADS = 8 };

/* The second term tells apart elements whose indices agree in their low 30 bits. */
static uint32_t element(size_t index)
{
    return (uint32_t)index * 2654435761U + (uint32_t)(index >> 30) * 12345 + 1;
}

static void fill_piece(const eigmux_array *x, uint32_t *piece, size_t first, size_t count)
{
    for (size_t k = 0; k < count; k++)
        piece[k] = element(first + k);
    if (x->buffer)
        expect_success(eigmux_buffer_upload(NULL, x->buffer, first * 4, piece, count * 4));
}

static void check_piece(const eigmux_array *x, uint32_t *piece, size_t first, size_t count)
{
    if (x->buffer)
        expect_success(eigmux_buffer_download(NULL, x->buffer, first * 4, piece, count * 4));
    size_t wrong = 0;
    for (size_t k = 0; k < count; k++)
        wrong += piece[k] != element(first + k) * (first + k < LENGTH ? 2 : 1);
    expect(wrong == 0, "%zu of the %zu elements from %zu are wrong", wrong, count, first);
}

typedef struct pass {
    const eigmux_array *x;
    void (*visit)(const eigmux_array *x, uint32_t *piece, size_t first, size_t count);
} pass;

static void visit_pieces(void *context, int thread)
{
    const pass *p = context;
    uint32_t *scratch = zeroed(PIECE, sizeof *scratch);
    for (size_t first = thread * PIECE; first < TOTAL; first += THREADS * PIECE)
        p->visit(p->x, p->x->host ? (uint32_t *)p->x->host + first : scratch, first,
                 TOTAL - first < PIECE ? TOTAL - first : PIECE);
    free(scratch);
}

static void verify_doubling(eigmux_array x)
{
    if (!expect(x.host || x.buffer, "there is no array: %s", eigmux_last_error()))
        return;
    in_threads(THREADS, visit_pieces, &(pass){&x, fill_piece});
    if (!expect_success(sum_call(EIGMUX_INT32, LENGTH, (eigmux_array[]){x, x, x})))
        return;
    expect_add_route(LENGTH, x.buffer);
    in_threads(THREADS, visit_pieces, &(pass){&x, check_piece});
}

static void skip_unless_there_is_room(void)
{
    if (suite_form() != FULL)
        skip_because("only the full form adds 8 GiB");
    int64_t limit = number_in_file("/sys/fs/cgroup/memory.max", "");
    if (number_in_file("/proc/meminfo", "MemAvailable:") * 1024 < BYTES_NEEDED ||
        (limit >= 0 && limit < BYTES_NEEDED))
        skip_because("needs 12 GiB of available memory");
}

static void on_an_ordinary_array(void)
{
    skip_unless_full_on_gpu();
    skip_unless_there_is_room();
    eigmux_array x = {.host = malloc(TOTAL * 4)};
    verify_doubling(x);
    free(x.host);
}

static void on_an_eigmux_alloc_array(void)
{
    skip_unless_there_is_room();
    eigmux_array x = {.host = eigmux_alloc(TOTAL * 4)};
    verify_doubling(x);
    eigmux_free(x.host);
    expect_released((int64_t)LENGTH);
}

static void on_a_device_buffer(void)
{
    skip_unless_full_on_gpu();
    skip_unless_there_is_room();
    if (daemon_device(0).free_bytes < (int64_t)9 << 30)
        skip_because("needs 9 GiB on the device");
    eigmux_array x = {0};
    expect_success(eigmux_buffer_alloc(NULL, TOTAL * 4, &x.buffer));
    verify_doubling(x);
    eigmux_buffer_free(x.buffer);
    expect_released((int64_t)LENGTH);
}

GROUP(huge_add, CASE(on_an_ordinary_array), CASE(on_an_eigmux_alloc_array),
      CASE(on_a_device_buffer))
