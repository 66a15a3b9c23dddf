/* Whether a command uses a daemon that is up, or a private one. */
#ifndef CLI_CHOICE_H
#define CLI_CHOICE_H

#include "client/cli/options.h"
#include "client/eigmux.h"

typedef struct choice {
    eigmux *mux;      /* the daemon that is up, or NULL for a private one */
    char reason[256]; /* why a private one, in a sentence; empty if the user asked for it */
} choice;

/* Says why if it fails. */
bool choice_make(const options *o, choice *c);
/* The socket that --socket or $EIGMUX_SOCKET names, or NULL. */
const char *choice_named_socket(const options *o);

/* Points the programs that this process starts at a daemon. Says why if it fails. */
bool choice_export(const char *socket, bool is_private);

#endif
