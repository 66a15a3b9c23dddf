# CUDA=auto builds this back end where nvcc is found, CUDA=yes insists, and CUDA=no leaves it out.

ifeq ($(CUDA),no)
override NVCC :=
else
NVCC ?= $(firstword $(wildcard $(addsuffix /bin/nvcc,$(CUDA_HOME) $(CUDA_PATH))) \
    $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc))
endif
ifeq ($(CUDA)$(NVCC),yes)
$(error CUDA=yes, but nvcc was not found: put it on PATH or set CUDA_HOME)
endif

ifneq ($(NVCC),)
CUDA_ROOT   := $(abspath $(dir $(realpath $(NVCC)))..)
CUDA_CFLAGS := $(if $(filter /usr,$(CUDA_ROOT)),,-isystem $(CUDA_ROOT)/include)
CUDA_LIBS   := $(foreach lib,$(wildcard $(CUDA_ROOT)/lib64/libcudart.so),-L$(dir $(lib)) \
    -Wl,-rpath,$(dir $(lib))) -lcusolver -lcublas -lcudart -lstdc++

# Machine code for these, and PTX of the last for whatever is newer.
CUDA_KNOWN := $(subst sm_,,$(shell $(NVCC) --list-gpu-code))
CUDA_ARCHS ?= $(filter $(CUDA_KNOWN),75 80 90)
CUDA_CODE   = $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
    -gencode arch=compute_$(lastword $(CUDA_ARCHS)),code=compute_$(lastword $(CUDA_ARCHS))
NVCC_FLAGS  = -std=c++17 -O3 -lineinfo -I. -Xcompiler -fPIC,-Wall,-Wextra $(CUDA_CODE) \
    $(if $(WERROR),-Werror all-warnings -Xcompiler -Werror) $(CUDA_DEFINES)

CUDA_SOURCES := $(wildcard daemon/cuda/*.c daemon/cuda/kernels/*.cu)

# Our own eigensolver is for compute capability 9.0 alone, and uses instructions from CUDA 12.1.
CUDA_RELEASE := $(shell $(NVCC) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')
ifeq ($(filter 11.% 12.0,$(CUDA_RELEASE)),)
CUDA_SOURCES += $(wildcard daemon/cuda/hopper/*.c daemon/cuda/kernels/hopper/*.cu)
CUDA_DEFINES := -DEIGMUX_HOPPER
CUDA_CFLAGS  += $(CUDA_DEFINES)
$(BUILD)/obj/daemon/cuda/kernels/hopper/%.o: CUDA_CODE = -gencode arch=compute_90,code=sm_90
endif

$(BUILD)/obj/%.o: %.cu
	@mkdir -p $(@D)
	$(NVCC) $(NVCC_FLAGS) -MMD -MP -c $< -o $@

CUDA_OBJECTS := $(call objects,$(CUDA_SOURCES))
PRODUCT += $(BUILD)/lib/eigmux/cuda.so
$(CUDA_OBJECTS): C_FLAGS += $(CUDA_CFLAGS)
$(BUILD)/lib/eigmux/cuda.so: $(CUDA_OBJECTS) $(LIBPROTO)
	$(call link_backend,$(CUDA_LIBS))
endif
