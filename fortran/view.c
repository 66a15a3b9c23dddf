#include "fortran/view.h"

#include "fortran/failure.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int64_t bytes;
} types[] = {
    [EIGMUX_FLOAT64] = {"real(real64)", 8},        [EIGMUX_FLOAT32] = {"real(real32)", 4},
    [EIGMUX_COMPLEX128] = {"complex(real64)", 16}, [EIGMUX_COMPLEX64] = {"complex(real32)", 8},
    [EIGMUX_INT32] = {"integer(int32)", 4},        [VIEW_INT64] = {"integer(int64)", 8},
    [VIEW_OTHER] = {"of another type", 1},
};

int64_t view_element_bytes(const view *array)
{
    return types[array->type].bytes;
}

int64_t view_elements(const view *array)
{
    int64_t elements = 1;
    for (int axis = 0; axis < array->rank; axis++)
        elements *= array->extent[axis];
    return elements;
}

int64_t view_bytes(const view *array)
{
    return view_elements(array) * view_element_bytes(array);
}

view view_packed(int type, int rank, const int64_t *extent)
{
    view array = {.type = type, .rank = rank};
    int64_t step = view_element_bytes(&array);
    for (int axis = 0; axis < rank; axis++) {
        array.extent[axis] = extent[axis];
        array.step[axis] = step;
        step *= extent[axis];
    }
    return array;
}

bool view_is_packed(const view *array)
{
    view packed = view_packed(array->type, array->rank, array->extent);
    for (int axis = 0; axis < array->rank; axis++)
        if (array->extent[axis] > 1 && array->step[axis] != packed.step[axis])
            return view_elements(array) == 0;
    return true;
}

static int64_t integer_at(const view *integers, int index)
{
    const void *entry = integers->host + index * integers->step[0];
    return integers->type == VIEW_INT64 ? *(const int64_t *)entry : *(const int32_t *)entry;
}

int view_read_shape(const view *shape, int64_t element_bytes, view_shape *read)
{
    bool integers = shape->type == EIGMUX_INT32 || shape->type == VIEW_INT64;
    int64_t rank = view_elements(shape);
    *read = (view_shape){.rank = (int)rank, .bytes = element_bytes};
    if (!integers || shape->rank > 1 || rank < 0 || rank > VIEW_MAX_RANK)
        return failure_raise(EIGMUX_EINVAL, "shape is %s, but must list at most %d integers",
                             view_describe(shape).text, VIEW_MAX_RANK);
    for (int axis = 0; axis < rank; axis++) {
        int64_t extent = read->extent[axis] = integer_at(shape, axis);
        if (extent < 0)
            return failure_raise(EIGMUX_EINVAL, "shape has the negative extent %" PRId64, extent);
        if (__builtin_mul_overflow(read->bytes, extent, &read->bytes))
            return failure_raise(EIGMUX_ENOMEM, "an array of that shape has over 2^63 bytes");
    }
    return 0;
}

int view_from_shape(int type, const view *shape, view *array)
{
    if (type < EIGMUX_FLOAT64 || type > EIGMUX_INT32)
        return failure_raise(EIGMUX_EINVAL, "the type must be real or complex of kind real32 or "
                                            "real64, or integer(int32)");
    view_shape read;
    TRY(view_read_shape(shape, types[type].bytes, &read));
    *array = view_packed(type, read.rank, read.extent);
    return 0;
}

static const char *flaw_of(const view *array)
{
    if (array->place == VIEW_DEVICE && !array->buffer)
        return "is a device buffer that is not allocated";
    if (array->rank == VIEW_NO_SHAPE)
        return "is a part of a device buffer with an impossible shape, offset, ld or stride";
    if (array->rank > 0 && array->extent[array->rank - 1] < 0)
        return "has an assumed size: pass a section of it that has an upper bound";
    if (array->place == VIEW_HOST && !array->host && view_elements(array) != 0)
        return "is not allocated";
    return NULL;
}

int view_check(const view *array, const char *name)
{
    const char *flaw = flaw_of(array);
    return flaw ? failure_raise(EIGMUX_EINVAL, "%s %s", name, flaw) : 0;
}

int view_check_like(const view *array, const char *name, const view *model)
{
    if (array->place == VIEW_ABSENT)
        return 0;
    TRY(view_check(array, name));
    if (array->type == model->type && array->rank == model->rank &&
        memcmp(array->extent, model->extent, model->rank * sizeof *model->extent) == 0)
        return 0;
    return failure_raise(EIGMUX_EINVAL, "%s is %s, but must be %s", name, view_describe(array).text,
                         view_describe(model).text);
}

view_text view_describe(const view *array)
{
    view_text out;
    size_t room = sizeof out.text;
    size_t used = snprintf(out.text, room, "%s with shape [", types[array->type].name);
    for (int axis = 0; axis < array->rank; axis++)
        used += snprintf(out.text + used, room - used, "%s%" PRId64, axis ? ", " : "",
                         array->extent[axis]);
    snprintf(out.text + used, room - used, "]");
    return out;
}
