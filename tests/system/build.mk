CONFORMANCE_OBJECTS := $(call objects,$(wildcard tests/system/conformance/*.c \
    tests/system/conformance/harness/*.c))
TESTS += $(BUILD)/tests/conformance

$(BUILD)/tests/conformance: $(CONFORMANCE_OBJECTS) $(SUPPORT_OBJECTS) $(MATRIX_OBJECTS) \
    $(FORTRAN_BRIDGE) $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(LINK_FORTRAN) $(SUPPORT_LIBS) -lcmocka -o $@
