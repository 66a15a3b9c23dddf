/* Figures that the kernel publishes as text. */
#ifndef CONFORMANCE_PROC_H
#define CONFORMANCE_PROC_H

#include <stdint.h>

/* The number after `label` at the start of a line, or -1 if there is none. */
int64_t number_in_file(const char *path, const char *label);

#endif
