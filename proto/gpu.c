#include "proto/gpu.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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
bool gpu_is_present(void)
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
