# Pencils, LAPACK's answers to them and the measures of accuracy, for tests and benchmarks.
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
SUPPORT_LIBS    := $(LAPACK_LIBS) -lm
