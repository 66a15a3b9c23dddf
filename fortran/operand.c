#include "fortran/operand.h"

#include "fortran/failure.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void copy_column(const view *to, char *target, const view *from, const char *source)
{
    int64_t bytes = view_element_bytes(from);
    if (to->step[0] == bytes && from->step[0] == bytes) {
        memcpy(target, source, from->extent[0] * bytes);
        return;
    }
    for (int64_t index = 0; index < from->extent[0]; index++)
        memcpy(target + index * to->step[0], source + index * from->step[0], bytes);
}

/* Copies the slice that spans axes 0 to `axis`, between two views of one shape. */
static void copy_slice(const view *to, char *target, const view *from, const char *source, int axis)
{
    if (axis == 0) {
        copy_column(to, target, from, source);
        return;
    }
    for (int64_t index = 0; index < from->extent[axis]; index++)
        copy_slice(to, target + index * to->step[axis], from, source + index * from->step[axis],
                   axis - 1);
}

/* Finds the elements from one index of `axis` to the next, which libeigmux needs to be a whole
 * number, and at least `least`. */
static bool find_pitch(const view *array, int axis, int64_t least, int64_t *pitch)
{
    *pitch = least;
    if (axis >= array->rank || array->extent[axis] == 1)
        return true;
    *pitch = array->step[axis] / view_element_bytes(array);
    return array->step[axis] % view_element_bytes(array) == 0 && *pitch >= least;
}

static bool fits_in_place(const view *array, operand_layout layout, eigmux_array *out)
{
    if (view_is_packed(array))
        return true;
    int64_t n = array->extent[0];
    if (layout == OPERAND_PACKED || (n > 1 && array->step[0] != view_element_bytes(array)))
        return false;
    if (layout == OPERAND_VECTORS)
        return find_pitch(array, 1, n, &out->stride);
    return find_pitch(array, 1, n, &out->ld) &&
           find_pitch(array, 2, out->ld * array->extent[1], &out->stride);
}

int operand_open(operand *self, const view *array, const char *name, operand_layout layout)
{
    *self = (operand){
        .array = {.host = array->host, .buffer = array->buffer, .offset = array->offset},
        .original = *array,
    };
    if (array->place == VIEW_ABSENT || fits_in_place(array, layout, &self->array))
        return 0;
    if (array->place == VIEW_DEVICE)
        return failure_raise(EIGMUX_EINVAL, "%s has an ld or a stride that this call cannot take",
                             name);

    self->copy = malloc(view_bytes(array));
    if (!self->copy)
        return failure_raise(EIGMUX_ENOMEM, "no memory for a packed copy of %s (%" PRId64 " bytes)",
                             name, view_bytes(array));
    view packed = view_packed(array->type, array->rank, array->extent);
    copy_slice(&packed, self->copy, array, array->host, array->rank - 1);
    self->array = (eigmux_array){.host = self->copy};
    return 0;
}

void operand_close_input(operand *self)
{
    free(self->copy);
}

void operand_close_output(operand *self)
{
    if (!self->copy)
        return;
    const view *array = &self->original;
    view packed = view_packed(array->type, array->rank, array->extent);
    copy_slice(array, array->host, &packed, self->copy, array->rank - 1);
    free(self->copy);
}
