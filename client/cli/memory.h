/* Large arrays. */
#ifndef CLI_MEMORY_H
#define CLI_MEMORY_H

#include <stddef.h>

/* The machine's memory in bytes, which no array should be asked to exceed. */
double memory_total(void);
/* calloc on huge pages, which fill several times faster. NULL only on failure. */
void *memory_zeroed(size_t count, size_t size);

#endif
