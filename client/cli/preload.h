/* The drop-in LAPACK's place in this process's LD_PRELOAD, for the programs that it starts. */
#ifndef CLI_PRELOAD_H
#define CLI_PRELOAD_H

#include <stdbool.h>

/* Puts it first, unless it is listed already. Says why if it fails. */
bool preload_add(void);
/* Leaves the other entries. Fails for lack of memory. */
bool preload_remove(void);

#endif
