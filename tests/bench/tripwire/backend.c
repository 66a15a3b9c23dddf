/* A back end for tests that is a real one in all but this: it points a marked add's sum at an
 * address that is never mapped. On the GPU the real kernel then faults, and the real back end finds
 * and reports the sticky error. On the CPU the process crashes. */
#include "daemon/backend.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

#include "tests/bench/tripwire/tripwire.h"

enum { UNMAPPED_ADDRESS = 4096 };

static const backend *real;
/* backend.h declares this symbol const, and it is, once the module has loaded. */
backend wrapper __asm__("eigmux_backend");

static int run(backend_lane *lane, task *t, fault *f)
{
    if (t->request->method == METHOD_ADD && t->request->n == TRIPWIRE_LENGTH)
        t->arrays[SLOT_C].data = (char *)UNMAPPED_ADDRESS; /* NOLINT(performance-no-int-to-ptr) */
    return real->run(lane, t, f);
}

__attribute__((constructor)) static void wrap(void)
{
    const char *path = getenv(TRIPWIRE_VARIABLE);
    void *module = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    real = module ? dlsym(module, "eigmux_backend") : NULL;
    if (!real)
        errx(EXIT_FAILURE, "$" TRIPWIRE_VARIABLE ": %s", path ? dlerror() : "not set");
    wrapper = *real;
    wrapper.run = run;
}
