# The goals that people type. Each builds in a second make, which sees what `deps` installed.

include tests/support/build.mk tests/unit/build.mk tests/system/build.mk
include tests/system/faulty/build.mk tests/bench/build.mk tests/emulator/build.mk

# Debian's own Python is the one that sees Debian's Python packages.
PYTHON ?= /usr/bin/python3
JOBS   ?= $(shell nproc)
AGAIN   = $(MAKE) --no-print-directory -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: check demo
check demo: | $(filter deps,$(MAKECMDGOALS))

check:
	+@$(AGAIN) test-programs bench-programs
	+@$(AGAIN) test-programs BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CUDA=no
	EIGMUX_TEST_BUILD=$(BUILD) $(PYTHON) -m pytest -q $(PYTEST_FLAGS)

demo:
	+@$(AGAIN) all $(BUILD)/examples/beam
	@sh tests/demo.sh $(BUILD)
