# Built where there is an MPI. Its wrapper must be that of $(FC).
MPIFC ?= $(shell command -v mpifort)

EXAMPLES += $(if $(MPIFC),$(BUILD)/examples/kpoints)
$(BUILD)/obj/fortran/examples/mpi/kpoints.o: $(FORTRAN_MODULE)
$(BUILD)/obj/fortran/examples/mpi/kpoints.o $(BUILD)/examples/kpoints: private override FC = $(MPIFC)
$(BUILD)/examples/kpoints: $(BUILD)/obj/fortran/examples/mpi/kpoints.o $(LIBEIGMUX_FORTRAN)
	$(link_fortran_program)
