/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "client/cli/spectrum.h"

typedef enum command {
    COMMAND_SOLVE,
    COMMAND_RUN,
    COMMAND_DEVICES,
    COMMAND_STATUS,
    COMMAND_TOP,
    COMMAND_DOCTOR,
    COMMAND_HELP,
    COMMAND_VERSION
} command;

/* A string that was not given is NULL. */
typedef struct options {
    command command;
    const char *socket, *backend;
    bool private, json, prometheus, no_residual;
    const char *a, *b, *vectors;
    spectrum spectrum;
    int itype;
    int device;            /* or EIGMUX_ANY_DEVICE */
    double timeout, delay; /* in seconds */
    int count;             /* of frames; 0 if not given */
    char **program;        /* its name and arguments, then NULL */
} options;

extern const char options_help[];

/* Says what is wrong if it fails. */
bool options_parse(int argc, char **argv, options *o);

#endif
