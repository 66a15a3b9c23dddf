TESTS += $(BUILD)/tests/as_gpu.so $(BUILD)/tests/lapack_linked

$(BUILD)/tests/as_gpu.so: $(call objects,tests/system/lapack/as_gpu.c)
	$(call link_backend,-ldl)

$(BUILD)/tests/lapack_linked: $(call objects,tests/system/lapack/linked.c) $(LIBEIGMUX_LAPACK)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $< -Wl,--as-needed -L$(BUILD)/lib -leigmux-lapack $(LAPACK_LIBS) -lm \
	    -Wl,-rpath,'$$ORIGIN/../lib' -o $@
