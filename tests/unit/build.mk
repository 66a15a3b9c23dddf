UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit_%,$(wildcard tests/unit/*.c))
DAEMON_UNIT_TESTS := $(filter $(BUILD)/tests/unit_daemon_%,$(UNIT_TESTS))
TESTS += $(UNIT_TESTS)

$(filter-out $(DAEMON_UNIT_TESTS),$(UNIT_TESTS)): $(CLIENT_OBJECTS)
$(DAEMON_UNIT_TESTS): $(filter-out %/main.o,$(DAEMON_OBJECTS))
$(DAEMON_UNIT_TESTS): private UNIT_LIBS := $(DAEMON_LIBS)

$(UNIT_TESTS): $(BUILD)/tests/unit_%: $(BUILD)/obj/tests/unit/%.o $(LIBPROTO)
	@mkdir -p $(@D)
	$(CC) $(LINK_FLAGS) $(filter %.o,$^) $(LIBPROTO) $(MSGPACK_LIBS) $(UNIT_LIBS) -lcmocka -o $@
