#ifndef DAEMON_OPTIONS_H
#define DAEMON_OPTIONS_H

#include "proto/wire.h"

#include <stdbool.h>

typedef struct options {
    const char *socket;  /* NULL: the default */
    const char *backend; /* "auto", "cuda", "cusolver", "cpu", or the path of a module */
    int devices[WIRE_DEVICES];
    int device_count; /* 0: all */
    bool serving;     /* this is the supervisor's child */
} options;

/* What the supervisor appends to its own arguments to start the serving process. */
#define OPTION_SERVING "--serving-process"

/* Exits after --help, --version or a mistake. */
void options_parse(options *o, int argc, char **argv);

#endif
