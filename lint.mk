# `make lint`: format and static checks of all code. Compilers check types under WERROR=1.

VENV       := $(BUILD)/venv
LINT_FILES  = $(shell find proto client daemon fortran tests -name '*.$(1)')
# The states that the analyzer explores in each function. Its default, 225000, takes twice as long.
TIDY_NODES ?= 75000
# Without carets, clang does not print a count of the warnings that it hid.
TIDY_FLAGS  = $(SOURCE_FLAGS) $(CUDA_CFLAGS) -I$(BUILD)/include -fno-caret-diagnostics \
    -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)
# Without a toolkit, the files that need its headers cannot be analysed.
NEEDS_CUDA  = daemon/cuda/% tests/stages/% tests/emulator/% tests/bench/cuda/% tests/bench/fresh/with_cusolver.c
TIDY_FILES  = $(filter-out $(if $(NVCC),,$(NEEDS_CUDA)),$(call LINT_FILES,$(1)))
# The folder that this one needs also holds gcc's stdatomic.h, which clang cannot use.
TIDY_APART := fortran/descriptor.c

$(VENV)/bin/ruff:
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q ruff==0.14.0 mypy==1.18.2

.PHONY: lint
lint: $(VENV)/bin/ruff $(HEADERS)
	@clang-format --dry-run -Werror $(foreach ending,c h cu cuh cpp,$(call LINT_FILES,$(ending)))
	$(VENV)/bin/ruff check -q .
	$(VENV)/bin/ruff format -q --check .
	$(VENV)/bin/mypy --no-error-summary $(filter-out tests/%,$(call LINT_FILES,py))
	@printf '%s\n' $(filter-out $(TIDY_APART),$(call TIDY_FILES,c)) | \
	    xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- -std=c11 $(TIDY_FLAGS)
	@clang-tidy --quiet $(TIDY_APART) -- -std=c11 $(TIDY_FLAGS) $(DESCRIPTOR_FLAGS)
	@clang-tidy --quiet $(call TIDY_FILES,cpp) -- -std=c++17 $(TIDY_FLAGS)
