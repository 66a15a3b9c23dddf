# The readers of matrix.h need only libc and libm, so that tests and benchmarks can link them.
MATRIX_OBJECTS := $(call objects,$(addprefix client/cli/,matrix matrix_read source hermitian \
    mtx mtx_header numbers decimal npy memory parallel))
