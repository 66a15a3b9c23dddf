# The readers of matrix.h need only libc and libm, so that tests and benchmarks can link them.
MATRIX_OBJECTS := $(call objects,$(addprefix client/cli/,matrix matrix_read source hermitian \
    mtx mtx_header numbers decimal npy memory parallel))

# These let the compiler fuse and vectorize the product's arithmetic.
$(call objects,client/cli/strip.c): C_FLAGS += -ftree-vectorize -ffp-contract=fast -fno-math-errno

PRODUCT += $(BUILD)/bin/eigmux

$(BUILD)/bin/eigmux: $(call objects,$(wildcard client/cli/*.c)) $(LIBPROTO) $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o %.a,$^) $(LINK_LIBEIGMUX) -ldl -lm -o $@

TESTS += $(BUILD)/tests/read_matrix

$(BUILD)/tests/read_matrix: $(MATRIX_OBJECTS) \
    $(call objects,tests/system/command/read_matrix.c client/cli/matrix_write.c)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $^ -lm -o $@

TESTS += $(BUILD)/tests/measure_residual

$(BUILD)/tests/measure_residual: $(call objects,tests/system/command/measure_residual.c \
    $(addprefix client/cli/,residual strip matrix memory parallel))
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $^ -lm -o $@

TESTS += $(BUILD)/tests/fake_cuda.so $(BUILD)/tests/wrong_lapack.so

$(BUILD)/tests/fake_cuda.so $(BUILD)/tests/wrong_lapack.so: \
    $(BUILD)/tests/%.so: $(BUILD)/obj/tests/system/command/%.o
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) -shared $^ -ldl -o $@
