#include "tests/bench/stored.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/matrix.h"
#include "tests/bench/failure.h"

/* The Harwell-Boeing pencils keep their collection's file names. */
bool stored_path(char path[PATH_MAX], const char *name, int which)
{
    const char *folder = getenv("EIGMUX_TEST_MATRICES");
    char number[8];
    path[0] = '\0';
    if (!folder)
        return false;
    if (sscanf(name, "bcsst%7s", number) == 1)
        snprintf(path, PATH_MAX, "%s/mtx/bcsst%c%s.mtx", folder, "km"[which], number);
    else if (strcmp(name, "lund") == 0)
        snprintf(path, PATH_MAX, "%s/mtx/lund_%c.mtx", folder, "ab"[which]);
    else
        snprintf(path, PATH_MAX, "%s/%s_%c.npy", folder, name, "AB"[which]);
    return access(path, F_OK) == 0;
}

bool pencil_is_stored(const char *name)
{
    char path[PATH_MAX];
    return stored_path(path, name, 0);
}

static bool read_matrix(const char *name, int which, const pencil *p, void *entries)
{
    char path[PATH_MAX], message[MATRIX_MESSAGE_BYTES];
    matrix m = {0};
    stored_path(path, name, which);
    if (!matrix_read(path, &m, message))
        return fail("%s", message);
    const bool fits = m.type == p->type && m.n == p->n;
    if (fits)
        memcpy(entries, m.data, pencil_matrix_bytes(p));
    matrix_free(&m);
    return fits || fail("%s should be %s, of order %d", path, SCALARS[p->type].name, p->n);
}

bool stored_read(const char *name, const pencil *p)
{
    return read_matrix(name, 0, p, p->a) && (!p->b || read_matrix(name, 1, p, p->b));
}
