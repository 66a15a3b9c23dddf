#include "client/cli/preload.h"

#include "client/cli/installation.h"
#include "client/cli/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char variable[] = "LD_PRELOAD", separators[] = " :";

/* Under any folder, and with any version after the name. */
static bool is_drop_in(const char *entry)
{
    const char *name = basename(INSTALLED_DROP_IN);
    return strncmp(basename(entry), name, strlen(name)) == 0;
}

/* The list without the drop-in, to be freed; NULL for lack of memory. */
static char *other_entries(bool *had_drop_in)
{
    const char *list = getenv(variable);
    char *entries = strdup(list ? list : ""), *position;
    char *others = entries ? calloc(strlen(entries) + 1, 1) : NULL, *end = others;
    *had_drop_in = false;
    for (char *entry = others ? strtok_r(entries, separators, &position) : NULL; entry;
         entry = strtok_r(NULL, separators, &position)) {
        if (is_drop_in(entry))
            *had_drop_in = true;
        else
            end = stpcpy(stpcpy(end, end == others ? "" : ":"), entry);
    }
    free(entries);
    return others;
}

static bool set_list(const char *name, const char *first, const char *second)
{
    char *list;
    if (asprintf(&list, "%s%s%s", first ? first : "",
                 first && *first && second && *second ? ":" : "", second ? second : "") < 0)
        return false;
    bool done = setenv(name, list, 1) == 0;
    free(list);
    return done;
}

/* LD_PRELOAD has no way to hold a space, but the search path has. */
static bool put_first(char *path)
{
    char *entry = path;
    if (strchr(path, ' ')) {
        entry = basename(path);
        entry[-1] = '\0';
        if (!set_list("LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"), path))
            return false;
    }
    return set_list(variable, entry, getenv(variable));
}

bool preload_add(void)
{
    bool listed;
    free(other_entries(&listed));
    if (listed)
        return true;
    char path[PATH_MAX];
    if (!installation_find(INSTALLED_DROP_IN, R_OK, path))
        return fail("cannot preload %s: %s", path, strerror(errno));
    if (strchr(path, ':'))
        return fail("cannot preload %s: the loader allows no colon in a path", path);
    return put_first(path) || fail("cannot set %s: %s", variable, strerror(errno));
}

bool preload_remove(void)
{
    bool listed;
    char *others = other_entries(&listed);
    bool done = others && (*others ? setenv(variable, others, 1) : unsetenv(variable)) == 0;
    free(others);
    return done;
}
