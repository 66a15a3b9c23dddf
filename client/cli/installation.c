#include "client/cli/installation.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool installation_find(const char *name, int mode, char path[PATH_MAX])
{
    static const char link[] = "/proc/self/exe", up[] = "../";
    char self[PATH_MAX];
    if (!realpath(link, self)) {
        memcpy(path, link, sizeof link);
        return false;
    }
    char *folder = dirname(self);
    for (; strncmp(name, up, strlen(up)) == 0; name += strlen(up))
        folder = dirname(folder);
    snprintf(path, PATH_MAX, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
    return access(path, mode) == 0;
}
