CONFORMANCE_OBJECTS := $(call objects,$(wildcard tests/system/conformance/*.c \
    tests/system/conformance/harness/*.c))
# LAPACK's matrix generators. Static, so that the built suite runs on machines that lack them.
TMGLIB ?= -l:libtmglib.a -lgfortran
TESTS += $(BUILD)/tests/conformance

$(BUILD)/tests/conformance: $(CONFORMANCE_OBJECTS) $(SUPPORT_OBJECTS) $(MATRIX_OBJECTS) \
    $(FORTRAN_BRIDGE) $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(LINK_FORTRAN) $(TMGLIB) $(SUPPORT_LIBS) -lcmocka \
	    -o $@
