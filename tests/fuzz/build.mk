# `make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGETS=reply]` runs each libFuzzer target for that long.
# What it has learned, and any input that fails, stay in $(BUILD)/fuzz.

CLANG        ?= clang
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= request reply matrix
HAS_FUZZER    = $(wildcard $(shell $(CLANG) --print-runtime-dir 2>/dev/null)/libclang_rt.fuzzer*.a)

# These are built by a second make, in which $(BUILD) is that folder.
$(BUILD)/fuzz-request: $(call objects,daemon/work.c)
$(BUILD)/fuzz-reply: $(CLIENT_OBJECTS)
$(BUILD)/fuzz-matrix: $(MATRIX_OBJECTS)
$(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(LIBPROTO)
	$(CC) $(LINK_FLAGS) -fsanitize=fuzzer \
	    -Wl,--wrap=connect,--wrap=vigil_continue,--wrap=memory_total \
	    $(filter %.o,$^) $(LIBPROTO) $(MSGPACK_LIBS) -lm -o $@

.PHONY: fuzz fuzz-programs
fuzz-programs:
	+@$(AGAIN) $(FUZZ_TARGETS:%=$(BUILD)/fuzz/fuzz-%) BUILD=$(BUILD)/fuzz CC=$(CLANG) CUDA=no \
	    CFLAGS='-O1 -g' SANITIZE=address,undefined,fuzzer-no-link WERROR=

fuzz: fuzz-programs
	cd $(BUILD)/fuzz && for target in $(FUZZ_TARGETS); do \
	    $(PYTHON) $(CURDIR)/tests/fuzz/seeds.py $$target corpus/$$target && \
	    ./fuzz-$$target -max_total_time=$(FUZZ_SECONDS) -timeout=30 corpus/$$target || exit; done
