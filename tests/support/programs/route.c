/* route BACKEND TYPE N prints the route that should serve a whole solve on the first device of the
 * daemon at $EIGMUX_SOCKET, which runs with that --backend. */
#include "tests/support/route.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/eigmux.h"
#include "tests/support/scalar.h"

static eigmux_type type_named(const char *name)
{
    for (eigmux_type type = 0; (int)type < PENCIL_TYPES; type++)
        if (strcmp(SCALARS[type].name, name) == 0)
            return type;
    errx(EXIT_FAILURE, "there is no type named %s", name);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(EXIT_FAILURE, "usage: route BACKEND TYPE N");
    eigmux_device_info device = {.size = sizeof device};
    if (eigmux_device(NULL, 0, &device) != 0)
        errx(EXIT_FAILURE, "%s", eigmux_last_error());
    eigmux_close(NULL);
    puts(device.compute_major == 0 ? "lapack"
                                   : route_on_gpu(argv[1], &device, type_named(argv[2]),
                                                  strtoll(argv[3], NULL, 10), true));
    return EXIT_SUCCESS;
}
