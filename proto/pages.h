/* Huge pages, which a large array faults in several times faster than small ones. */
#ifndef PROTO_PAGES_H
#define PROTO_PAGES_H

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A smaller block need not hold a whole huge page. The advice starts where malloc's mapping does:
 * on only a part it would split that, and realloc could no longer move it whole. */
static inline void pages_prefer_huge(char *block, size_t size)
{
    enum { LEAST_BYTES = 4 << 20 };
    if (size < LEAST_BYTES)
        return;
    const size_t lead = (uintptr_t)block % (size_t)getpagesize();
    madvise(block - lead, lead + size, MADV_HUGEPAGE);
}

#endif
