#include "proto/scalar.h"

const scalar scalars[SCALAR_TYPES] = {
    [EIGMUX_FLOAT64] = {"float64", 8, 8, false},
    [EIGMUX_FLOAT32] = {"float32", 4, 4, false},
    [EIGMUX_COMPLEX128] = {"complex128", 16, 8, true},
    [EIGMUX_COMPLEX64] = {"complex64", 8, 4, true},
    [EIGMUX_INT32] = {"int32", 4, 4, false},
};
