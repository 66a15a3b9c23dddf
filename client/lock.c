#include "client/lock.h"

static _Thread_local int held, callers_cancel_state;

void lock_take(pthread_mutex_t *lock)
{
    if (held++ == 0)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &callers_cancel_state);
    pthread_mutex_lock(lock);
}

void lock_release(pthread_mutex_t *lock)
{
    pthread_mutex_unlock(lock);
    if (--held == 0)
        pthread_setcancelstate(callers_cancel_state, NULL);
}
