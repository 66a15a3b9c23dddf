#include "client/cli/choice.h"

#include "client/cli/batch.h"
#include "client/cli/terminal.h"
#include "proto/address.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* "KEY:SOCKET" marks a private daemon as one job's. sbatch copies the environment into the jobs
 * that it submits, so $EIGMUX_SOCKET alone would lead those to it. */
static const char owner_variable[] = "EIGMUX_PRIVATE";

const char *choice_named_socket(const options *o)
{
    return o->socket ? o->socket : address_from_environment();
}

static bool belongs_to_other_job(const char *socket)
{
    const char *owner = getenv(owner_variable);
    char *end;
    return owner && strtoull(owner, &end, 16) != batch_job_key() && *end == ':' &&
           strcmp(end + 1, socket) == 0;
}

static const char *reason_to_avoid(const options *o)
{
    const char *socket = choice_named_socket(o);
    if (!socket && getenv("CUDA_VISIBLE_DEVICES"))
        return "CUDA_VISIBLE_DEVICES is set and no socket is named";
    if (socket && !o->socket && belongs_to_other_job(socket))
        return "$EIGMUX_SOCKET is the daemon of another job, or of other GPUs";
    return NULL;
}

static void mention_other_backend(eigmux *mux, const char *wanted)
{
    eigmux_status_info status = {.size = sizeof status};
    if (wanted && strcmp(wanted, "auto") != 0 && eigmux_status(mux, &status) == 0 &&
        strcmp(wanted, status.backend) != 0)
        say("--backend %s is not used: a daemon is up, and its back end is %s (see --private)",
            wanted, status.backend);
}

bool choice_make(const options *o, choice *c)
{
    static const char outcome[] = "so this command starts a private daemon";
    *c = (choice){0};
    if (o->private)
        return true;
    const char *reason = reason_to_avoid(o);
    if (reason) {
        snprintf(c->reason, sizeof c->reason, "%s, %s", reason, outcome);
        return true;
    }
    c->mux = eigmux_connect(o->socket);
    if (c->mux) {
        mention_other_backend(c->mux, o->backend);
        return true;
    }
    if (eigmux_last_status() != EIGMUX_ENODAEMON)
        return fail_in_library();
    const char *socket = choice_named_socket(o);
    snprintf(c->reason, sizeof c->reason, "no daemon is up%s%s, %s", socket ? " on " : "",
             socket ? socket : "", outcome);
    return true;
}

/* The program may change its directory. */
bool choice_export(const char *socket, bool is_private)
{
    char absolute[PATH_MAX], owner[PATH_MAX];
    if (*socket != '/' && realpath(socket, absolute) &&
        strlen(absolute) < sizeof((struct sockaddr_un){0}.sun_path))
        socket = absolute;
    snprintf(owner, sizeof owner, "%" PRIx64 ":%.200s", batch_job_key(), socket);
    return ((!is_private || setenv(owner_variable, owner, 1) == 0) &&
            setenv("EIGMUX_SOCKET", socket, 1) == 0) ||
           fail("cannot set EIGMUX_SOCKET: %s", strerror(errno));
}
