# What a C program needs as prerequisites in order to call bridge.h.
FORTRAN_BRIDGE := $(BUILD)/obj/tests/system/fortran/bridge.o $(LIBEIGMUX_FORTRAN)

$(call objects,$(wildcard tests/system/fortran/*.f90)): $(FORTRAN_MODULE)
