#include "daemon/module.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static int locate(const char *name, char path[PATH_MAX], fault *f)
{
    char program[PATH_MAX / 2];
    size_t size = sizeof program;
    if (strchr(name, '/'))
        snprintf(path, PATH_MAX, "%s", name);
    else if (uv_exepath(program, &size) == 0)
        snprintf(path, PATH_MAX, "%s/lib/eigmux/%s.so", dirname(dirname(program)), name);
    else
        return FAIL(f, EIGMUX_EDEVICE, "cannot find eigmuxd's own folder: is /proc mounted?");
    if (access(path, F_OK) != 0)
        return FAIL(f, EIGMUX_EDEVICE,
                    "the %s back end is not installed: there is no %s; "
                    "install it%s",
                    name, path,
                    strcmp(name, "cuda") == 0 ? " (the package eigmux-cuda, or make CUDA=yes)"
                                              : " again");
    return 0;
}

int module_start(const char *name, const backend **loaded, backend_capacity *capacity, fault *f)
{
    char path[PATH_MAX];
    const bool library_only = strcmp(name, "cusolver") == 0;
    TRY(locate(library_only ? "cuda" : name, path, f));
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *loaded = module ? dlsym(module, "eigmux_backend") : NULL;
    if (!*loaded)
        return FAIL(f, EIGMUX_EDEVICE, "cannot load the %s back end: %s", name, dlerror());
    if (library_only)
        (*loaded)->keep_to_library();
    return (*loaded)->start(capacity, f);
}
