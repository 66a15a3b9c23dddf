TESTS += $(BUILD)/tests/faulty.so
$(BUILD)/tests/faulty.so: $(call objects,tests/system/faulty/backend.c) $(LIBPROTO)
	$(call link_backend,-ldl)
