# `make emulator` also builds these tests for the CPU, as $(BUILD)/tests/stages-emulated.

ifneq ($(findstring HOPPER,$(CUDA_DEFINES)),)
STAGE_OBJECTS := $(call objects,$(wildcard tests/stages/*.c))
STAGE_INPUTS  := $(STAGE_OBJECTS) $(SUPPORT_OBJECTS) $(LIBPROTO) \
    $(call objects,tests/system/conformance/harness/spectra.c)
$(STAGE_OBJECTS): C_FLAGS += $(CUDA_CFLAGS)

TESTS += $(BUILD)/tests/stages
emulator: $(BUILD)/tests/stages-emulated
$(BUILD)/tests/stages: private LDLIBS := $(CUDA_LIBS)
$(BUILD)/tests/stages: $(CUDA_OBJECTS)
$(BUILD)/tests/stages-emulated: private LDLIBS := $(EMULATED_LIBS)
$(BUILD)/tests/stages-emulated: $(EMULATED_OBJECTS)
$(BUILD)/tests/stages $(BUILD)/tests/stages-emulated: $(STAGE_INPUTS)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(LIBPROTO) $(LDLIBS) $(SUPPORT_LIBS) -lcmocka -o $@
endif
