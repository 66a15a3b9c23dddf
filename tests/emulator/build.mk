# `make emulator` builds $(BUILD)/tests/emulated.so, a back end that runs the CUDA back end's own
# code on the CPU. See docs/architecture.md.

EMULATED_SOURCES := $(filter-out $(addprefix daemon/cuda/,cusolver.c preload.c replay.c),$(CUDA_SOURCES)) \
    $(wildcard tests/emulator/*.c tests/emulator/*.cpp)
EMULATED_OBJECTS := $(patsubst %,$(BUILD)/obj/emulated/%.o,$(basename $(EMULATED_SOURCES)))
# Fortified longjmp refuses to change stacks.
EMULATED_FLAGS = -std=c++17 -O2 -g -march=native -fPIC -fno-strict-aliasing -U_FORTIFY_SOURCE \
    -Wno-attributes -Wno-psabi -fvisibility-inlines-hidden -ffunction-sections \
    -iquote tests/emulator/include $(SOURCE_FLAGS) $(CUDA_CFLAGS) -MMD -MP

$(BUILD)/obj/emulated/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(CUDA_CFLAGS) -ffunction-sections -MMD -MP -c $< -o $@
$(BUILD)/obj/emulated/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) $(EMULATED_FLAGS) -c $< -o $@
$(BUILD)/obj/emulated/%.o: %.cu
	@mkdir -p $(@D)
	$(CXX) $(EMULATED_FLAGS) -include tests/emulator/threads.h -x c++ -c $< -o $@
$(BUILD)/obj/emulated/daemon/cuda/backend.o: C_FLAGS += -Deigmux_backend=cuda_backend

EMULATED_LIBS := -Wl,--gc-sections $(LAPACK_LIBS) -lstdc++ -lm
$(BUILD)/tests/emulated.so: $(EMULATED_OBJECTS) $(LIBPROTO)
	$(call link_backend,$(EMULATED_LIBS))

.PHONY: emulator
emulator: all $(BUILD)/tests/emulated.so
