#ifndef DAEMON_OPTIONS_H
#define DAEMON_OPTIONS_H

#include "daemon/limit.h"
#include "proto/wire.h"

#include <stdbool.h>

typedef struct options {
    const char *socket;  /* NULL: the default */
    const char *backend; /* "auto", "cuda", "cusolver", "cpu", or the path of a module */
    int devices[WIRE_DEVICES];
    int device_count;      /* 0: all */
    size_t limits[LIMITS]; /* for each user; 0: the default */
    double watchdog;       /* seconds; 0: none */
    double keep;           /* seconds after which memory that no job has needed goes back */
    bool serving;          /* this is the supervisor's child */
} options;

/* What the supervisor appends to its own arguments to start the serving process. */
#define OPTION_SERVING "--serving-process"

/* How often the serving process shows that it lives, and the supervisor looks. */
uint64_t options_tick_ms(const options *o);

/* Exits after --help, --version or a mistake. */
void options_parse(options *o, int argc, char **argv);

#endif
