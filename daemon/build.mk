DAEMON_OBJECTS := $(call objects,$(wildcard daemon/*.c))
DAEMON_LIBS := -luv -lsystemd -ldl -lm
PRODUCT += $(BUILD)/bin/eigmuxd $(BUILD)/lib/eigmux/cpu.so

$(BUILD)/bin/eigmuxd: $(DAEMON_OBJECTS) $(LIBPROTO)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $^ $(MSGPACK_LIBS) $(DAEMON_LIBS) -o $@

# $(call link_backend,LIBRARIES) is the recipe of a back end.
define link_backend
@mkdir -p $(@D)
$(CC) $(LINK_FLAGS) -shared -Wl,--version-script=daemon/backend.map $^ $(1) -o $@
endef

$(BUILD)/lib/eigmux/cpu.so: $(call objects,$(wildcard daemon/cpu/*.c)) $(LIBPROTO)
	$(call link_backend,$(LAPACK_LIBS) -luv -ldl -lm)

# At -O2, gcc 12 leaves alone any loop that needs a remainder or a check for overlap.
$(BUILD)/obj/daemon/cpu/%.o: C_FLAGS += -O3
