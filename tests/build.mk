# The goals that people type. Each builds in a second make, which sees what `deps` installed.

include tests/support/build.mk tests/unit/build.mk tests/system/build.mk
include tests/system/faulty/build.mk tests/bench/build.mk tests/emulator/build.mk
include tests/soak/build.mk tests/fuzz/build.mk tests/stages/build.mk

# Debian's own Python is the one that sees Debian's Python packages.
PYTHON ?= /usr/bin/python3
JOBS   ?= $(shell nproc)
AGAIN   = $(MAKE) --no-print-directory -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
# Sanitizers' builds compile in about half the time that they take at -O2.
INSTRUMENTED := CFLAGS='-O1 -g1' CXXFLAGS='-O1 -g1' FFLAGS='-O1 -g1'

# Only the daemon and the library are compiled again for ThreadSanitizer. Their clients are just
# linked to them, and their locks and threads are seen all the same.
THREADED := $(BUILD)/threaded
link_threaded = $(CC) $(LINK_FLAGS) -fsanitize=thread $(1) $(CONFORMANCE_LIBS) \
    -Wl,-rpath,'$$ORIGIN/../../lib' -o $(THREADED)/tests/$(2)
.PHONY: threaded-programs
threaded-programs: $(BUILD)/tests/conformance $(BUILD)/tests/soak
	+@$(AGAIN) $(addprefix $(THREADED)/,bin/eigmuxd lib/eigmux/cpu.so lib/libeigmux.so) \
	    BUILD=$(THREADED) SANITIZE=thread CUDA=no $(INSTRUMENTED)
	@mkdir -p $(THREADED)/tests
	$(call link_threaded,$(CONFORMANCE_INPUTS),conformance)
	$(call link_threaded,$(SOAK_INPUTS),soak)

# With a GPU, some tests watch its free memory and must run alone. Elsewhere files run side by side.
# Many tests mostly wait, so there is a worker more than cores.
WORKERS ?= $(if $(wildcard /dev/nvidiactl),0,$(shell echo $$(($(JOBS) < 4 ? $(JOBS) + 1 : 4))))
HAS_XDIST = $(shell $(PYTHON) -c 'import xdist' 2>/dev/null && echo yes)

# What lets every test run, for `make deps check-all`. .ci/run has what lets those of `check` run.
ifneq ($(filter check-all,$(MAKECMDGOALS)),)
override EXTRA_PACKAGES += debhelper lintian systemd-container slurmctld slurmd slurm-client munge \
    iproute2 cmake openmpi-bin libopenmpi-dev
endif

# `check-all` adds the tests that build packages and boot containers, which need root.
.PHONY: check check-all check-programs demo
check check-all check-programs demo: | $(filter deps,$(MAKECMDGOALS))

check-programs:
	+@$(AGAIN) test-programs bench-programs
	+@$(AGAIN) test-programs BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CUDA=no \
	    $(INSTRUMENTED) BENCHES=
	+@$(AGAIN) threaded-programs $(if $(HAS_FUZZER),fuzz-programs)

check check-all: check-programs
	EIGMUX_TEST_BUILD=$(BUILD) $(PYTHON) -m pytest -q $(if $(filter check-all,$@),--containers) \
	    $(if $(HAS_XDIST),-n $(WORKERS) --dist loadfile) $(PYTEST_FLAGS)

demo:
	+@$(AGAIN) all $(BUILD)/examples/beam
	@sh tests/demo.sh $(BUILD)
