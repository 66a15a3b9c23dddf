# pkg-config knows msgpack-c as `msgpack` up to version 5.
MSGPACK      := $(shell pkg-config --exists msgpack-c 2>/dev/null && echo msgpack-c || echo msgpack)
MSGPACK_LIBS  = $(shell pkg-config --libs $(MSGPACK))
SOURCE_FLAGS += $(shell pkg-config --cflags $(MSGPACK) 2>/dev/null)

LIBPROTO := $(BUILD)/obj/libproto.a
$(LIBPROTO): $(call objects,$(wildcard proto/*.c))
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^
