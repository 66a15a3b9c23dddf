/* The only code that reads or sets the Fortran compiler's array descriptors. */
#include "fortran/calls.h"

#include <ISO_Fortran_binding.h>

/* Goes by the element's length, since gfortran 11 gets the kind of a complex type(*) wrong. */
static int type_of(const CFI_cdesc_t *array)
{
    static const struct {
        CFI_type_t family;
        size_t bytes;
    } types[VIEW_OTHER] = {
        [EIGMUX_FLOAT64] = {CFI_type_Real, 8},        [EIGMUX_FLOAT32] = {CFI_type_Real, 4},
        [EIGMUX_COMPLEX128] = {CFI_type_Complex, 16}, [EIGMUX_COMPLEX64] = {CFI_type_Complex, 8},
        [EIGMUX_INT32] = {CFI_type_Integer, 4},       [VIEW_INT64] = {CFI_type_Integer, 8},
    };
    for (int type = 0; type < VIEW_OTHER; type++)
        if (types[type].family == (array->type & CFI_type_mask) &&
            types[type].bytes == array->elem_len)
            return type;
    return VIEW_OTHER;
}

void descriptor_view(const struct CFI_cdesc_t *array, int64_t size, view *out)
{
    *out = (view){
        .place = VIEW_HOST, .type = type_of(array), .rank = array->rank, .host = array->base_addr};
    for (int axis = 0; axis < array->rank; axis++) {
        CFI_index_t extent = array->dim[axis].extent;
        out->extent[axis] = size == 0 && extent < 0 ? 0 : extent;
        out->step[axis] = array->dim[axis].sm;
    }
}

static void pointer_free(CFI_cdesc_t *pointer)
{
    eigmux_free(pointer->base_addr);
    CFI_setpointer(pointer, NULL, NULL);
}

/* A Fortran pointer cannot have an assumed type, and each interface needs a label of its own. */
#define FREE_AS(label) void label(CFI_cdesc_t *) __attribute__((alias("pointer_free")))
FREE_AS(eigmux_free_real32);
FREE_AS(eigmux_free_real64);
FREE_AS(eigmux_free_complex32);
FREE_AS(eigmux_free_complex64);
FREE_AS(eigmux_free_int32);
