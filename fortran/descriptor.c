/* The only code that reads or sets the Fortran compiler's array descriptors. */
#include "fortran/calls.h"

#include <ISO_Fortran_binding.h>

static int type_of(const CFI_cdesc_t *array)
{
    switch (array->type) {
    case CFI_type_double:
        return EIGMUX_FLOAT64;
    case CFI_type_float:
        return EIGMUX_FLOAT32;
    case CFI_type_double_Complex:
        return EIGMUX_COMPLEX128;
    case CFI_type_float_Complex:
        return EIGMUX_COMPLEX64;
    case CFI_type_int32_t:
        return EIGMUX_INT32;
    case CFI_type_int64_t:
        return VIEW_INT64;
    default:
        return VIEW_OTHER;
    }
}

void descriptor_view(const struct CFI_cdesc_t *array, view *out)
{
    *out = (view){
        .place = VIEW_HOST, .type = type_of(array), .rank = array->rank, .host = array->base_addr};
    for (int axis = 0; axis < array->rank; axis++) {
        out->extent[axis] = array->dim[axis].extent;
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
