FORTRAN_TEST_OBJ := $(BUILD)/obj/tests/system/fortran

# What a C program needs as prerequisites in order to call bridge.h.
FORTRAN_BRIDGE := $(FORTRAN_TEST_OBJ)/bridge.o $(LIBEIGMUX_FORTRAN)

FORTRAN_TEST_NAMES := $(filter-out bridge checks, \
    $(basename $(notdir $(wildcard tests/system/fortran/*.f90))))
FORTRAN_TEST_OBJECTS := $(FORTRAN_TEST_NAMES:%=$(FORTRAN_TEST_OBJ)/%.o)
FORTRAN_TESTS := $(FORTRAN_TEST_NAMES:%=$(BUILD)/tests/fortran_%)
TESTS += $(FORTRAN_TESTS)

$(FORTRAN_TEST_OBJ)/bridge.o $(FORTRAN_TEST_OBJ)/checks.o: $(FORTRAN_MODULE)
$(FORTRAN_TEST_OBJECTS): $(FORTRAN_TEST_OBJ)/checks.o
# Guard values and exact sums are compared for equality.
$(FORTRAN_TEST_OBJECTS): private F_FLAGS += -Wno-compare-reals

$(BUILD)/tests/fortran_copies: $(FORTRAN_TEST_OBJ)/spy.o
$(BUILD)/tests/fortran_layouts: $(FORTRAN_TEST_OBJ)/offsets.o
$(FORTRAN_TESTS): $(BUILD)/tests/fortran_%: $(FORTRAN_TEST_OBJ)/%.o $(FORTRAN_TEST_OBJ)/checks.o \
    $(LIBEIGMUX_FORTRAN)
	$(link_fortran_program)
