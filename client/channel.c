#include "client/channel.h"

#include "client/descriptor.h"
#include "client/heap.h"
#include "client/lock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int channel_create(const char *path, eigmux **mux, fault *f)
{
    char *copy = path ? strdup(path) : NULL;
    *mux = copy || !path ? malloc(sizeof **mux) : NULL;
    if (!*mux) {
        free(copy);
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    }
    **mux = (eigmux){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .generation = descriptor_generation(),
                     .references = 1,
                     .path = copy,
                     .device = UNSET};
    return 0;
}

int channel_lock(eigmux *mux, fault *f)
{
    if (mux->generation != descriptor_generation())
        return FAIL(f, EIGMUX_ELOST,
                    "a forked child does not inherit connections or jobs: connect again");
    lock_take(&mux->lock);
    return 0;
}

void channel_unlock(eigmux *mux)
{
    lock_release(&mux->lock);
}

void channel_leave(session *s)
{
    if (s && session_leave(s))
        heap_trim();
}

void channel_disconnect(eigmux *mux)
{
    link_close(&mux->link);
    channel_leave(mux->session);
    mux->session = NULL;
}

void channel_release(eigmux *mux)
{
    const bool last = --mux->references == 0;
    channel_unlock(mux);
    if (last) {
        spool_free(&mux->scratch);
        pthread_mutex_destroy(&mux->lock);
        free(mux->path);
        free(mux);
    }
}

/* The program may change its directory before the next restart of the daemon. */
static void fix_path(eigmux *mux)
{
    char *absolute = mux->path && mux->path[0] != '/' ? strdup(mux->link.address.sun_path) : NULL;
    if (absolute) {
        free(mux->path);
        mux->path = absolute;
    }
}

static int connect_if_closed(eigmux *mux, double deadline, fault *f)
{
    if (mux->link.is_open)
        return 0;
    TRY(link_open(&mux->link, mux->path, deadline, f));
    fix_path(mux);
    heap_heed_limit((size_t)mux->link.greeting.limits.region_bytes);
    session *before = mux->session;
    mux->session = session_join(&mux->link);
    channel_leave(before);
    if (mux->session)
        return 0;
    link_close(&mux->link);
    return FAIL(f, EIGMUX_ENOMEM, "out of memory");
}

int channel_try(eigmux *mux, int (*attempt)(eigmux *mux, void *context, fault *f), void *context,
                double deadline, fault *f)
{
    for (int tries = 0; tries < CHANNEL_TRIES; tries++) {
        int code = connect_if_closed(mux, deadline, f);
        if (code == 0 && attempt)
            code = attempt(mux, context, f);
        if (code != LINK_EDOWN)
            return code;
        /* It may be the session's link that broke, while this one has replies to come. */
        TRY(link_retire(&mux->link, deadline, f));
    }
    return FAIL(f, EIGMUX_ENODAEMON, "the daemon on %s closed %d connections in a row; see its log",
                mux->link.address.sun_path, CHANNEL_TRIES);
}

typedef struct call {
    const request *request;
    void *result;
} call;

static int attempt_call(eigmux *mux, void *context, fault *f)
{
    const call *c = context;
    return link_call(&mux->link, c->request, c->result, INFINITY, f);
}

int channel_call(eigmux *mux, const request *r, void *result, fault *f)
{
    return channel_try(mux, attempt_call, &(call){r, result}, INFINITY, f);
}
