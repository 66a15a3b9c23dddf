/* The calling thread's last failure, whether libeigmux found it or this library did. */
#ifndef FORTRAN_FAILURE_H
#define FORTRAN_FAILURE_H

#include <stdint.h>

/* Returns from the caller with `call`'s status unless that is 0. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int tried = (call);                                                                        \
        if (tried != 0)                                                                            \
            return tried;                                                                          \
    } while (0)

/* Records a failure of this library's own, and returns `status`. */
int failure_raise(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Every public call ends by handing its status to this, which returns it. A failure that was not
 * raised above is taken to be libeigmux's. */
int failure_settle(int status);

const char *failure_sentence(void);
int failure_status(void);

/* Gives `status` to every member of a batch that failed as a whole. `info` began as zeros. */
void failure_spread(int status, int *info, int64_t count);

#endif
