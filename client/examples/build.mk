# The examples are built as a user's programs would be, from the public header alone.
EXAMPLES += $(BUILD)/examples/add $(BUILD)/examples/vector
EXAMPLE_FLAGS = $(COMMON_FLAGS) -I$(BUILD)/include $(CPPFLAGS) $(LDFLAGS)

$(BUILD)/examples/add: client/examples/add.c $(HEADERS) $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CC) $(EXAMPLE_FLAGS) $(CFLAGS) $< $(LINK_LIBEIGMUX) -o $@

$(BUILD)/examples/vector: client/examples/vector.cpp $(HEADERS) $(LIBEIGMUX)
	@mkdir -p $(@D)
	$(CXX) $(EXAMPLE_FLAGS) $(CXXFLAGS) $< $(LINK_LIBEIGMUX) -o $@
