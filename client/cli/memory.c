#include "client/cli/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

double memory_total(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

void *memory_zeroed(size_t count, size_t size)
{
    char *array = calloc(count ? count : 1, size);
    size_t lead = -(uintptr_t)array % HUGE_PAGE_BYTES;
    if (array && count * size >= lead + HUGE_PAGE_BYTES)
        madvise(array + lead, count * size - lead, MADV_HUGEPAGE);
    return array;
}
