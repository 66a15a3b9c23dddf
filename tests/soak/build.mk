SOAK_INPUTS := $(call objects,$(wildcard tests/soak/*.c)) $(SUPPORT_OBJECTS)
TESTS += $(BUILD)/tests/soak
$(BUILD)/tests/soak: $(SOAK_INPUTS) $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(LINK_LIBEIGMUX) $(SUPPORT_LIBS) -o $@
