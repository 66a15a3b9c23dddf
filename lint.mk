# `make lint`: format and static checks of all code. Compilers check types under WERROR=1.

VENV       := $(BUILD)/venv
LINT_FILES  = $(shell find proto client daemon fortran tests -name '*.$(1)')
TIDY_FLAGS  = $(SOURCE_FLAGS) $(CUDA_CFLAGS) $(DESCRIPTOR_FLAGS) -I$(BUILD)/include
# Without a toolkit, the files that need its headers cannot be analysed.
TIDY_C      = $(filter-out $(if $(NVCC),,daemon/cuda/% tests/bench/cuda/%),$(call LINT_FILES,c))

$(VENV)/bin/ruff:
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q ruff==0.14.0 mypy==1.18.2

.PHONY: lint
lint: $(VENV)/bin/ruff $(HEADERS)
	@clang-format --dry-run -Werror $(foreach ending,c h cu cuh cpp,$(call LINT_FILES,$(ending)))
	$(VENV)/bin/ruff check -q .
	$(VENV)/bin/ruff format -q --check .
	$(VENV)/bin/mypy --no-error-summary $(filter-out tests/%,$(call LINT_FILES,py))
	@printf '%s\n' $(TIDY_C) | xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- -std=c11 $(TIDY_FLAGS)
	@clang-tidy --quiet $(call LINT_FILES,cpp) -- -std=c++17 $(TIDY_FLAGS)
