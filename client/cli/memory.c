#include "client/cli/memory.h"

#include "proto/pages.h"

#include <stdlib.h>
#include <unistd.h>

double memory_total(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

void *memory_zeroed(size_t count, size_t size)
{
    char *array = calloc(count ? count : 1, size);
    if (array)
        pages_prefer_huge(array, count * size);
    return array;
}
