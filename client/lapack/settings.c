#include "client/lapack/settings.h"

#include "client/lapack/say.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static settings current;

static long read_number(const char *name, long otherwise)
{
    const char *text = secure_getenv(name);
    if (!text || !*text)
        return otherwise;
    if (text[strspn(text, "0123456789")] == '\0')
        return strtol(text, NULL, 10);
    say("%s is ignored, since it is not a whole number of 0 or more", name);
    return otherwise;
}

static void read_environment(void)
{
    current = (settings){.verbose = read_number("EIGMUX_VERBOSE", 0) != 0,
                         .strict = read_number("EIGMUX_STRICT", 0) != 0,
                         .min_n = read_number("EIGMUX_MIN_N", MIN_N_UNSET)};
}

const settings *settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &current;
}
