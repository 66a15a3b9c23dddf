# The goals that people type. Each builds in a second make, which sees what `deps` installed.

include tests/support/build.mk tests/unit/build.mk tests/system/build.mk
include tests/system/faulty/build.mk tests/bench/build.mk tests/emulator/build.mk
include tests/soak/build.mk tests/fuzz/build.mk

# Debian's own Python is the one that sees Debian's Python packages.
PYTHON ?= /usr/bin/python3
JOBS   ?= $(shell nproc)
AGAIN   = $(MAKE) --no-print-directory -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

# Only the daemon and the library are compiled again for ThreadSanitizer. Their clients are just
# linked to them, and their locks and threads are seen all the same.
THREADED := $(BUILD)/threaded
link_threaded = $(CC) $(LINK_FLAGS) -fsanitize=thread $(1) $(CONFORMANCE_LIBS) \
    -Wl,-rpath,'$$ORIGIN/../../lib' -o $(THREADED)/tests/$(2)
.PHONY: threaded-programs
threaded-programs: $(BUILD)/tests/conformance $(BUILD)/tests/soak
	+@$(AGAIN) $(addprefix $(THREADED)/,bin/eigmuxd lib/eigmux/cpu.so lib/libeigmux.so) \
	    BUILD=$(THREADED) SANITIZE=thread CUDA=no CFLAGS='-O1 -g'
	@mkdir -p $(THREADED)/tests
	$(call link_threaded,$(CONFORMANCE_INPUTS),conformance)
	$(call link_threaded,$(SOAK_INPUTS),soak)

.PHONY: check demo
check demo: | $(filter deps,$(MAKECMDGOALS))

check:
	+@$(AGAIN) test-programs bench-programs
	+@$(AGAIN) test-programs BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CUDA=no
	+@$(AGAIN) threaded-programs $(if $(HAS_FUZZER),fuzz-programs)
	EIGMUX_TEST_BUILD=$(BUILD) $(PYTHON) -m pytest -q $(PYTEST_FLAGS)

demo:
	+@$(AGAIN) all $(BUILD)/examples/beam
	@sh tests/demo.sh $(BUILD)
