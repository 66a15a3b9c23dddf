/* Work that is split into parts, one for each core. */
#ifndef CLI_PARALLEL_H
#define CLI_PARALLEL_H

#include <stddef.h>

enum { PARALLEL_MAX_PARTS = 32 };

/* How many threads it pays to use on this much data: at least 1. */
int parallel_parts(size_t bytes);
/* Returns when every part is done. A part that gets no thread runs on the caller's. */
void parallel_run(int parts, void (*work)(void *context, int part, int parts), void *context);

#endif
