/* The files that are installed with this program. */
#ifndef CLI_INSTALLATION_H
#define CLI_INSTALLATION_H

#include <limits.h>
#include <stdbool.h>

#define INSTALLED_DAEMON "eigmuxd"
#define INSTALLED_DROP_IN "../lib/libeigmux-lapack.so"

/* Gives the absolute path of `name`, which is relative to this program's folder. Fails with errno
 * set if access(2) denies `mode`; `path` then names what is missing. */
bool installation_find(const char *name, int mode, char path[PATH_MAX]);

#endif
