#include "client/cli/run.h"

#include "client/cli/batch.h"
#include "client/cli/choice.h"
#include "client/cli/keeper.h"
#include "client/cli/preload.h"
#include "client/cli/program.h"

#include <stdlib.h>

static void run_on_shared_daemon(const options *o, const choice *c)
{
    eigmux_close(c->mux);
    const char *socket = choice_named_socket(o);
    if (!socket || choice_export(socket, false))
        program_become(o->program);
}

/* The daemon warms up while the program reads its input, unless the user asked for a back end
 * that it might not get. */
static void run_on_private_daemon(const options *o, const choice *c)
{
    const keeper_plan plan = {o->backend, batch_is_rank() && !o->private, c->reason};
    lease l;
    if (!lease_take(&plan, &l))
        return;
    siginfo_t end;
    bool ran = (!o->backend || lease_await_daemon(&l)) && choice_export(l.socket, true) &&
               program_attend(o->program, &end);
    lease_end(&l);
    if (ran)
        program_imitate(&end);
}

_Noreturn void run_program(const options *o)
{
    choice c;
    if (preload_add() && choice_make(o, &c))
        (c.mux ? run_on_shared_daemon : run_on_private_daemon)(o, &c);
    exit(EXIT_OWN_FAILURE);
}
