/* Device buffers that know their type and shape. */
#include "fortran/calls.h"
#include "fortran/failure.h"
#include "fortran/operand.h"

#include <inttypes.h>

static int copy_mold(const view *mold, view *array)
{
    TRY(view_check(mold, "mold"));
    view shape = view_packed(VIEW_INT64, 1, &(int64_t){mold->rank});
    shape.host = (char *)mold->extent;
    return view_from_shape(mold->type, &shape, array);
}

int buffer_alloc(eigmux *mux, const int *type, const view *shape, const view *mold, view *buffer)
{
    bool has_shape = shape->place != VIEW_ABSENT, has_mold = mold->place != VIEW_ABSENT;
    if (buffer->buffer)
        return failure_raise(EIGMUX_EINVAL, "the buffer is already allocated");
    if (has_mold ? type || has_shape : !type || !has_shape)
        return failure_raise(EIGMUX_EINVAL, "a buffer needs either a type and a shape, or a mold");
    view array;
    TRY(has_mold ? copy_mold(mold, &array) : view_from_shape(*type, shape, &array));
    TRY(eigmux_buffer_alloc(mux, view_bytes(&array), &array.buffer));
    array.place = VIEW_DEVICE;
    *buffer = array;
    return 0;
}

/* The whole buffer is copied unless there is an offset. */
static int check_transfer(const view *buffer, const view *host, const int64_t *offset)
{
    TRY(view_check(buffer, "buffer"));
    TRY(view_check(host, "host"));
    int64_t spare = view_elements(buffer) - view_elements(host);
    if (host->type != buffer->type || (!offset && spare != 0))
        return failure_raise(EIGMUX_EINVAL, "host is %s, but the buffer is %s",
                             view_describe(host).text, view_describe(buffer).text);
    if (offset && (*offset < 0 || *offset > spare))
        return failure_raise(EIGMUX_EINVAL,
                             "%" PRId64 " elements at offset %" PRId64
                             " do not lie within a buffer of %" PRId64,
                             view_elements(host), *offset, view_elements(buffer));
    return 0;
}

static int transfer(eigmux *mux, const view *buffer, const view *host, const int64_t *offset,
                    bool upward)
{
    TRY(check_transfer(buffer, host, offset));
    operand packed;
    TRY(operand_open(&packed, host, "host", OPERAND_PACKED));
    size_t start = offset ? *offset * view_element_bytes(buffer) : 0, bytes = view_bytes(host);
    int status;
    if (upward) {
        status = eigmux_buffer_upload(mux, buffer->buffer, start, packed.array.host, bytes);
        operand_close_input(&packed);
    } else {
        status = eigmux_buffer_download(mux, buffer->buffer, start, packed.array.host, bytes);
        operand_close_output(&packed);
    }
    return status;
}

int buffer_upload(eigmux *mux, const view *buffer, const view *host, const int64_t *offset)
{
    return transfer(mux, buffer, host, offset, true);
}

int buffer_download(eigmux *mux, const view *buffer, const view *host, const int64_t *offset)
{
    return transfer(mux, buffer, host, offset, false);
}

/* Sets *product to count * size, if there is a count, and says whether that made sense. */
static bool scale(const int64_t *count, int64_t size, int64_t *product)
{
    return !count || (*count >= 0 && !__builtin_mul_overflow(*count, size, product));
}

static bool space_out(view *part, const int64_t *ld, const int64_t *stride)
{
    if ((ld || stride) && part->rank < 2)
        return false;
    int64_t bytes = view_element_bytes(part);
    return scale(ld, bytes, &part->step[1]) &&
           scale(&part->extent[1], part->step[1], &part->step[2]) &&
           (!stride || scale(stride, bytes, &part->step[part->rank - 1]));
}

void buffer_narrow(view *buffer, const view *shape, const int64_t *offset, const int64_t *ld,
                   const int64_t *stride)
{
    view part = *buffer;
    bool sound = shape->place == VIEW_ABSENT || view_from_shape(buffer->type, shape, &part) == 0;
    failure_settle(sound ? 0 : EIGMUX_EINVAL);
    if (!sound || !scale(offset, view_element_bytes(&part), &part.offset) ||
        !space_out(&part, ld, stride))
        part.rank = VIEW_NO_SHAPE;
    part.place = VIEW_DEVICE;
    part.buffer = buffer->buffer;
    *buffer = part;
}
