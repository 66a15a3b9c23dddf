CONFORMANCE_INPUTS := $(call objects,$(wildcard tests/system/conformance/*.c \
    tests/system/conformance/harness/*.c)) $(SUPPORT_OBJECTS) $(MATRIX_OBJECTS) $(FORTRAN_BRIDGE)
# LAPACK's matrix generators. Static, so that the built suite runs on machines that lack them.
TMGLIB ?= -l:libtmglib.a -lgfortran
CONFORMANCE_LIBS = $(LINK_FORTRAN) $(TMGLIB) $(SUPPORT_LIBS) -lcmocka
TESTS += $(BUILD)/tests/conformance

$(BUILD)/tests/conformance: $(CONFORMANCE_INPUTS) $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(CONFORMANCE_LIBS) -o $@
