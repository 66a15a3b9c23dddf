/* The library's mutexes. A thread cannot be canceled while it holds one, and every cancellation
 * point that the library reaches is under one. */
#ifndef CLIENT_LOCK_H
#define CLIENT_LOCK_H

#include <pthread.h>

void lock_take(pthread_mutex_t *lock);
void lock_release(pthread_mutex_t *lock);

#endif
