LIBEIGMUX_FORTRAN := $(BUILD)/lib/libeigmux-fortran.so
FORTRAN_MODULE    := $(BUILD)/include/eigmux.mod
PRODUCT += $(LIBEIGMUX_FORTRAN) $(FORTRAN_MODULE)

# Links the module into a program that lies one folder below $(BUILD), with $(CC) or $(FC).
LINK_FORTRAN := -L$(BUILD)/lib -leigmux-fortran $(LINK_LIBEIGMUX) -lgfortran -lm

# -frecursive keeps every local on the stack, as threads need.
F_FLAGS = -std=f2018 $(COMMON_FLAGS) -fPIC -frecursive $(FFLAGS)
# The descriptors' header is the Fortran compiler's, and only gcc finds it unaided.
DESCRIPTOR_FLAGS = -idirafter $(shell $(FC) -print-file-name=include)

$(BUILD)/obj/%.o: %.f90
	@mkdir -p $(@D)
	$(FC) $(F_FLAGS) -J$(@D) -I$(BUILD)/include -c $< -o $@

# Each layer uses the modules of those before it.
fortran_layer = $(patsubst %,$(BUILD)/obj/fortran/eigmux_%.o,$(1))
$(call fortran_layer,connections watchers): $(call fortran_layer,constants outcomes)
$(call fortran_layer,arrays reports): $(call fortran_layer,connections)
$(call fortran_layer,adds pointers problems): $(call fortran_layer,arrays watchers)
$(call fortran_layer,eigensolvers): $(call fortran_layer,problems)
$(BUILD)/obj/fortran/eigmux.o: $(call objects,$(wildcard fortran/eigmux_*.f90))

FORTRAN_OBJECTS := $(call objects,$(wildcard fortran/*.f90 fortran/*.c))
$(FORTRAN_OBJECTS): $(wildcard fortran/*.inc) | $(HEADERS)
$(BUILD)/obj/fortran/descriptor.o: private C_FLAGS += $(DESCRIPTOR_FLAGS)

$(LIBEIGMUX_FORTRAN).$(VERSION): $(FORTRAN_OBJECTS) $(LIBEIGMUX) fortran/libeigmux-fortran.map
	$(FC) $(LINK_FLAGS) -shared -Wl,-soname,libeigmux-fortran.so.$(ABI) -Wl,--as-needed \
	    -Wl,--version-script=fortran/libeigmux-fortran.map $(FORTRAN_OBJECTS) $(LINK_LIBEIGMUX) -o $@

# gfortran's eigmux.mod holds all that it takes from the other modules.
$(FORTRAN_MODULE): $(BUILD)/obj/fortran/eigmux.o
	install -Dm644 $(<D)/eigmux.mod $@

define link_fortran_program
	@mkdir -p $(@D)
	$(FC) $(LINK_FLAGS) $(filter %.o,$^) -Wl,--as-needed $(LINK_FORTRAN) $(LDLIBS) -o $@
endef

FORTRAN_EXAMPLE_SOURCES := $(wildcard fortran/examples/*.f90)
FORTRAN_EXAMPLES := $(FORTRAN_EXAMPLE_SOURCES:fortran/%.f90=$(BUILD)/%)
EXAMPLES += $(FORTRAN_EXAMPLES)
$(call objects,$(FORTRAN_EXAMPLE_SOURCES)): $(FORTRAN_MODULE)
$(FORTRAN_EXAMPLES): $(BUILD)/%: $(BUILD)/obj/fortran/%.o $(LIBEIGMUX_FORTRAN)
	$(link_fortran_program)

include tests/system/fortran/build.mk
