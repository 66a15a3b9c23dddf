/* Opening and closing connections, and each thread's own. */
#include "client/connect.h"

#include "client/descriptor.h"
#include "client/job.h"
#include "client/last.h"

#include <math.h>

static pthread_key_t own_key;
static bool has_own_key;

static void close_channel(void *channel)
{
    eigmux *mux = channel;
    fault ignored;
    if (!mux || channel_lock(mux, &ignored) != 0)
        return;
    for (eigmux_job *j = LIST_FIRST(&mux->submitted); j; j = LIST_NEXT(j, in_channel))
        job_cancel(j);
    for (eigmux_job *j = LIST_FIRST(&mux->submitted); j; j = LIST_NEXT(j, in_channel))
        job_settle(j);
    channel_disconnect(mux);
    channel_release(mux);
}

__attribute__((constructor)) static void create_own_key(void)
{
    has_own_key = pthread_key_create(&own_key, close_channel) == 0;
}

static int find_own(eigmux **mux, fault *f)
{
    if (!has_own_key)
        return FAIL(f, EIGMUX_ELIMIT, "the process has no thread-specific key left");
    *mux = pthread_getspecific(own_key);
    if (*mux && (*mux)->generation == descriptor_generation())
        return 0;
    TRY(channel_create(NULL, mux, f));
    if (pthread_setspecific(own_key, *mux) == 0)
        return 0;
    close_channel(*mux);
    return FAIL(f, EIGMUX_ENOMEM, "out of memory");
}

int connect_enter(eigmux **mux, fault *f)
{
    if (!*mux)
        TRY(find_own(mux, f));
    return channel_lock(*mux, f);
}

static int connect_new(const char *path, eigmux **mux, fault *f)
{
    TRY(channel_create(path, mux, f));
    TRY(channel_lock(*mux, f));
    const int code = channel_try(*mux, NULL, NULL, INFINITY, f);
    channel_unlock(*mux);
    if (code != 0)
        close_channel(*mux);
    return code;
}

eigmux *eigmux_connect(const char *socket_path)
{
    eigmux *mux;
    fault f;
    return last_keep(connect_new(socket_path, &mux, &f), &f) == 0 ? mux : NULL;
}

void eigmux_close(eigmux *mux)
{
    if (!mux && has_own_key) {
        mux = pthread_getspecific(own_key);
        pthread_setspecific(own_key, NULL);
    }
    close_channel(mux);
}
