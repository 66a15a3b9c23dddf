/* The only code that reads or sets the Fortran compiler's array descriptors. */
#include "fortran/calls.h"
#include "fortran/failure.h"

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

static void point_at(CFI_cdesc_t *pointer, void *memory, const view *array)
{
    CFI_index_t extent[VIEW_MAX_RANK], lower_bound[VIEW_MAX_RANK];
    for (int axis = 0; axis < array->rank; axis++) {
        extent[axis] = array->extent[axis];
        lower_bound[axis] = 1;
    }
    CFI_CDESC_T(VIEW_MAX_RANK) storage;
    CFI_cdesc_t *target = (CFI_cdesc_t *)&storage;
    CFI_establish(target, memory, CFI_attribute_pointer, pointer->type, pointer->elem_len,
                  pointer->rank, extent);
    CFI_setpointer(pointer, target, lower_bound);
}

static int pointer_alloc(CFI_cdesc_t *pointer, const view *shape)
{
    CFI_setpointer(pointer, NULL, NULL);
    view array;
    TRY(view_from_shape(type_of(pointer), shape, &array));
    if (array.rank != pointer->rank)
        return failure_raise(EIGMUX_EINVAL, "the pointer has rank %d, but shape has size %d",
                             pointer->rank, array.rank);
    /* An empty array needs an address too, or its pointer would not be associated. */
    void *memory = eigmux_alloc(view_bytes(&array) ? view_bytes(&array) : 1);
    if (!memory)
        return eigmux_last_status();
    point_at(pointer, memory, &array);
    return 0;
}

static void pointer_free(CFI_cdesc_t *pointer)
{
    eigmux_free(pointer->base_addr);
    CFI_setpointer(pointer, NULL, NULL);
}

/* A Fortran pointer cannot have an assumed type, and each interface needs a label of its own. */
#define ALIAS_OF(function) __typeof__(function) __attribute__((alias(#function)))
ALIAS_OF(pointer_alloc)
pointer_alloc_real32, pointer_alloc_real64, pointer_alloc_complex32, pointer_alloc_complex64,
    pointer_alloc_int32;
ALIAS_OF(pointer_free)
eigmux_free_real32, eigmux_free_real64, eigmux_free_complex32, eigmux_free_complex64,
    eigmux_free_int32;
