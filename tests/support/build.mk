# Pencils, LAPACK's answers to them and the measures of accuracy, for tests and benchmarks.
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
SUPPORT_LIBS    := $(LAPACK_LIBS) -lm

TESTS += $(BUILD)/tests/route
$(BUILD)/tests/route: $(call objects,$(addprefix tests/support/,programs/route.c route.c scalar.c)) \
    $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(LINK_LIBEIGMUX) -o $@
