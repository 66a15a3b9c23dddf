/* conformance [GROUP...] runs the named groups, or all, against the daemon at $EIGMUX_SOCKET.
 *
 *   EIGMUX_TEST_FORM      full (the default), light or reduced
 *   EIGMUX_TEST_BACKEND   the daemon's --backend, if that is auto or cusolver
 *   EIGMUX_TEST_ORDER     the largest order of a hard input, for a slow back end
 *   EIGMUX_TEST_MATRICES  the folder of real pencils
 */
#include <stdio.h>
#include <string.h>

#include "tests/system/conformance/harness/suite.h"

#define ENTRY(name) {#name, run_##name},
#define LISTED(name) " " #name

static const struct {
    const char *name;
    int (*run)(void);
} GROUPS[] = {FOR_EACH_GROUP(ENTRY)};

static int run_group(const char *name)
{
    for (int k = 0; k < COUNT_OF(GROUPS); k++)
        if (strcmp(GROUPS[k].name, name) == 0)
            return GROUPS[k].run();
    fprintf(stderr, "%s is none of the groups:" FOR_EACH_GROUP(LISTED) "\n", name);
    return 1;
}

int main(int argc, char **argv)
{
    if (!suite_start())
        return 2;
    int failed = 0;
    for (int k = 0; k < (argc > 1 ? argc - 1 : COUNT_OF(GROUPS)); k++)
        failed |= run_group(argc > 1 ? argv[k + 1] : GROUPS[k].name);
    eigmux_close(NULL);
    return failed != 0;
}
