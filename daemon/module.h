/* Finds and loads back ends. */
#ifndef DAEMON_MODULE_H
#define DAEMON_MODULE_H

#include "daemon/backend.h"

/* Loads and starts "cuda", "cusolver", "cpu" or the module at a path. It is never unloaded. */
int module_start(const char *name, const backend **loaded, backend_capacity *capacity, fault *f);

#endif
