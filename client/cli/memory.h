/* Large arrays. */
#ifndef CLI_MEMORY_H
#define CLI_MEMORY_H

#include <stddef.h>

/* The machine's memory in bytes, which no array should be asked to exceed. */
double memory_total(void);
/* calloc on huge pages, which fill several times faster. NULL only on failure. */
void *memory_zeroed(size_t count, size_t size);

/* For runs that are too short for the processor to foresee. */
__attribute__((always_inline)) static inline void memory_prefetch(const char *run, size_t bytes)
{
    enum { CACHE_LINE = 64 };
    for (size_t k = 0; k < bytes; k += CACHE_LINE)
        __builtin_prefetch(run + k);
}

#endif
