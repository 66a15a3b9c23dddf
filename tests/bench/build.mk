# `make bench [SWEEP=1] [QUICK=1 | BRIEF=1] [FILTER=regex]` builds and runs $(BUILD)/bench/bench.
# See docs/benchmarks.md.

BENCH_SOURCES := $(wildcard tests/bench/*.c tests/bench/crowd/*.c tests/bench/sweep/*.c) \
    tests/bench/fortran_calls.f90 client/cli/matrix_write.c \
    $(if $(NVCC),$(wildcard tests/bench/cuda/*.c tests/bench/cuda/*.cu))
BENCHES += $(addprefix $(BUILD)/bench/,bench fresh-eigmux fresh-lapack $(if $(NVCC),fresh-cusolver))
BENCHES += $(addprefix $(BUILD)/bench/,fresh-c fresh-eigh tripwire.so solve.py)

$(BUILD)/bench/bench: $(call objects,$(BENCH_SOURCES)) $(SUPPORT_OBJECTS) $(MATRIX_OBJECTS) \
    $(FORTRAN_BRIDGE) $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(LINK_FORTRAN) $(SUPPORT_LIBS) $(MSGPACK_LIBS) \
	    $(CUDA_LIBS) -o $@

$(BUILD)/obj/tests/bench/fortran_calls.o: tests/bench/fortran_calls.inc $(FORTRAN_MODULE)

$(BUILD)/bench/solve.py: tests/bench/solve.py
	install -Dm644 $< $@

$(BUILD)/bench/tripwire.so: $(call objects,tests/bench/tripwire/backend.c)
	$(call link_backend,-ldl)

# The loop that adds is a peer, and is vectorized only at -O3.
$(BUILD)/obj/tests/bench/workload_add.o: C_FLAGS += -O3

FRESH := $(BUILD)/obj/tests/bench/fresh
$(call objects,$(wildcard tests/bench/cuda/*.c)) $(FRESH)/with_cusolver.o: C_FLAGS += $(CUDA_CFLAGS)
$(call objects,$(wildcard tests/bench/fresh/*.f90)): $(FORTRAN_MODULE)

# Each program loads only the libraries that it calls, since loading them is part of its time.
$(BUILD)/bench/fresh-lapack: private LDLIBS += $(LAPACK_LIBS)
$(BUILD)/bench/fresh-cusolver: private LDLIBS += $(CUDA_LIBS)
$(BUILD)/bench/fresh-%: $(FRESH)/main.o $(FRESH)/with_%.o $(LIBEIGMUX_FORTRAN)
	$(link_fortran_program)

# The filter goes by way of the environment, where neither make nor the shell expands it.
.PHONY: bench
bench: export BENCH_FILTER := $(value FILTER)
bench: bench-programs
	PYTHON=$(PYTHON) $(BUILD)/bench/bench $(if $(SWEEP),--sweep) $(if $(QUICK),--quick) \
	    $(if $(BRIEF),--brief) -- "$$BENCH_FILTER"

test-programs: bench-programs
