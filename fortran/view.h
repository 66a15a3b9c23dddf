/* A view says where a Fortran array or a device buffer is, with its type and shape, so that the
 * logic behind the module is written once for every type and rank. It owns nothing. */
#ifndef FORTRAN_VIEW_H
#define FORTRAN_VIEW_H

#include "client/eigmux.h"

#include <stdbool.h>

enum { VIEW_MAX_RANK = 15 };
enum { VIEW_ABSENT, VIEW_HOST, VIEW_DEVICE };
/* Types beyond eigmux_type's. */
enum { VIEW_INT64 = EIGMUX_INT32 + 1, VIEW_OTHER };
/* The rank of a view whose shape was given wrongly. */
enum { VIEW_NO_SHAPE = -1 };

/* The module's type(eigmux_array). */
typedef struct view {
    int place;
    int type;
    int rank;
    char *host;
    eigmux_buffer *buffer;
    int64_t offset; /* bytes into `buffer` */
    int64_t extent[VIEW_MAX_RANK];
    int64_t step[VIEW_MAX_RANK]; /* bytes from one index to the next; may be negative */
} view;

typedef struct view_shape {
    int rank;
    int64_t extent[VIEW_MAX_RANK];
    int64_t bytes;
} view_shape;

/* Room for the name of any type with any shape. */
typedef struct view_text {
    char text[32 + VIEW_MAX_RANK * 24];
} view_text;

int64_t view_element_bytes(const view *array);
int64_t view_elements(const view *array);
int64_t view_bytes(const view *array);
bool view_is_packed(const view *array);

/* An array of that type and shape with no gaps, which is nowhere yet. */
view view_packed(int type, int rank, const int64_t *extent);
/* These take a user's `shape`: an integer, or an array of them, of either kind. */
int view_read_shape(const view *shape, int64_t element_bytes, view_shape *read);
int view_from_shape(int type, const view *shape, view *array);

/* Refuse, under the argument's name, a view that cannot be used, or is not of `model`'s type and
 * shape. An absent view passes. */
int view_check(const view *array, const char *name);
int view_check_like(const view *array, const char *name, const view *model);

/* Such as "real(real64) with shape [3, 3]". */
view_text view_describe(const view *array);

#endif
