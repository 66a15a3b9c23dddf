/* The environment, as it was at the first call. */
#ifndef CLIENT_LAPACK_SETTINGS_H
#define CLIENT_LAPACK_SETTINGS_H

#include <stdbool.h>

enum { MIN_N_UNSET = -1 };

typedef struct settings {
    bool verbose, strict;
    long min_n;
} settings;

const settings *settings_get(void);

/* EIGMUX_MIN_N=0 */
static inline bool settings_send_all(void)
{
    return settings_get()->min_n == 0;
}

#endif
