LIBEIGMUX_LAPACK := $(BUILD)/lib/libeigmux-lapack.so
PRODUCT += $(LIBEIGMUX_LAPACK)

# It has a hidden copy of libeigmux, so it shares no connection or last error with a program that
# calls libeigmux itself, and never solves in place on that program's eigmux_alloc arrays.
$(LIBEIGMUX_LAPACK).$(VERSION): $(call objects,$(wildcard client/lapack/*.c)) $(CLIENT_OBJECTS) \
    $(LIBPROTO) client/lapack/libeigmux-lapack.map
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) -shared -Wl,-soname,libeigmux-lapack.so.$(ABI) -Wl,-z,nodelete \
	    -Wl,--version-script=client/lapack/libeigmux-lapack.map \
	    $(filter %.o %.a,$^) $(MSGPACK_LIBS) -ldl -lm -o $@
