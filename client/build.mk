CLIENT_OBJECTS := $(call objects,$(wildcard client/*.c))
PRODUCT += $(LIBEIGMUX) $(HEADERS)

# nodelete: the library registers thread and fork handlers, which must outlive a dlclose.
$(LIBEIGMUX).$(VERSION): $(CLIENT_OBJECTS) $(LIBPROTO) client/libeigmux.map
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) -shared -Wl,-soname,libeigmux.so.$(ABI) -Wl,-z,nodelete \
	    -Wl,--version-script=client/libeigmux.map $(filter %.o %.a,$^) $(MSGPACK_LIBS) -o $@

$(BUILD)/lib/%.so: $(BUILD)/lib/%.so.$(VERSION)
	ln -sf $(<F) $@.$(ABI)
	ln -sf $(<F) $@

$(BUILD)/include/%.h: client/%.h
	install -Dm644 $< $@
$(BUILD)/include/%.h: proto/%.h
	install -Dm644 $< $@
