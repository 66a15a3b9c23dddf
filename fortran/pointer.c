/* The memory behind an eigmux_alloc array. */
#include "fortran/calls.h"
#include "fortran/failure.h"

#include <string.h>

int pointer_alloc(int element_bytes, int rank, const view *shape, int64_t *extent, void **memory)
{
    *memory = NULL;
    view_shape read;
    TRY(view_read_shape(shape, element_bytes, &read));
    if (read.rank != rank)
        return failure_raise(EIGMUX_EINVAL, "the pointer has rank %d, but shape has size %d", rank,
                             read.rank);
    memcpy(extent, read.extent, rank * sizeof *extent);
    /* An empty array needs an address too, or its pointer would not be associated. */
    *memory = eigmux_alloc(read.bytes ? read.bytes : 1);
    return *memory ? 0 : eigmux_last_status();
}
