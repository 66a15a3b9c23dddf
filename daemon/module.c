#include "daemon/module.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

enum { PCI_VENDOR_NVIDIA = 0x10de, PCI_CLASS_DISPLAY = 0x03 };

static unsigned long pci_number(const char *folder, const char *name)
{
    char path[PATH_MAX], text[32] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const bool read = fgets(text, sizeof text, file) != NULL;
    fclose(file);
    return read ? strtoul(text, NULL, 16) : 0;
}

/* The bus shows a GPU whose driver is missing or late, which must not pass for no GPU. */
bool module_sees_gpu(void)
{
    bool seen = access("/dev/nvidiactl", F_OK) == 0;
    glob_t found = {0};
    glob("/sys/bus/pci/devices/*", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; !seen && i < found.gl_pathc; i++)
        seen = pci_number(found.gl_pathv[i], "vendor") == PCI_VENDOR_NVIDIA &&
               pci_number(found.gl_pathv[i], "class") >> 16 == PCI_CLASS_DISPLAY;
    globfree(&found);
    return seen;
}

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
        return FAIL(f, EIGMUX_EDEVICE, "the %s back end is not installed: there is no %s", name,
                    path);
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
