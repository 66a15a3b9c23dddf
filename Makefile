# Each folder's build.mk adds its own targets to the lists below. $(BUILD) is laid out like an
# installed tree, so its programs find their libraries and back ends in the same way.

PREFIX   ?= /usr/local
BUILD    ?= build
CUDA     ?= auto
SANITIZE ?=
WERROR   ?=

VERSION := $(shell sed -n 's/.*EIGMUX_VERSION "\(.*\)"/\1/p' proto/eigmux_types.h)
ABI     := 0

ifeq ($(origin FC),default)
FC := gfortran
endif
CFLAGS   ?= -O2 -g
CXXFLAGS ?= -O2 -g
FFLAGS   ?= -O2 -g

COMMON_FLAGS := -Wall -Wextra $(if $(WERROR),-Werror) \
    $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
SOURCE_FLAGS := -D_GNU_SOURCE -iquote . -iquote proto
C_FLAGS       = -std=c11 $(COMMON_FLAGS) -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
    -fPIC -pthread $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK_FLAGS    = $(COMMON_FLAGS) -pthread $(LDFLAGS)

# Links libeigmux into a file that lies one folder below $(BUILD) or $(PREFIX).
LIBEIGMUX      := $(BUILD)/lib/libeigmux.so
LINK_LIBEIGMUX := -L$(BUILD)/lib -leigmux -Wl,-rpath,'$$ORIGIN/../lib'
HEADERS        := $(BUILD)/include/eigmux.h $(BUILD)/include/eigmux_types.h
LAPACK_LIBS    ?= -llapack -lblas

PRODUCT  := # what `make install` copies
EXAMPLES := # in $(BUILD)/examples
TESTS    := # in $(BUILD)/tests
BENCHES  := # in $(BUILD)/bench

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -MMD -MP -c $< -o $@

include proto/build.mk daemon/cuda/build.mk daemon/build.mk client/build.mk
include client/cli/build.mk client/examples/build.mk client/lapack/build.mk fortran/build.mk
include fortran/examples/mpi/build.mk docs/build.mk
include tests/build.mk tests/system/lapack/build.mk install.mk lint.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

.PHONY: all examples test-programs bench-programs deps clean
all: $(PRODUCT)
examples: all $(EXAMPLES)
test-programs: examples $(TESTS)
bench-programs: all $(BENCHES)

deps:
	@CUDA=$(if $(NVCC)$(filter no,$(CUDA)),settled,wanted) sh deps.sh $(EXTRA_PACKAGES)

clean:
	rm -rf $(BUILD)
