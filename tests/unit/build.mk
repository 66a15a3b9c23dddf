UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit_%,$(wildcard tests/unit/*.c))
TESTS += $(UNIT_TESTS)

$(UNIT_TESTS): $(BUILD)/tests/unit_%: $(BUILD)/obj/tests/unit/%.o $(CLIENT_OBJECTS) $(LIBPROTO)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $^ $(MSGPACK_LIBS) -lcmocka -o $@
