/* What the process knows of the daemon, so that asking again costs next to nothing. */
#ifndef CLIENT_LAPACK_PRESENCE_H
#define CLIENT_LAPACK_PRESENCE_H

#include "client/lapack/gain.h"
#include "client/lapack/report.h"

/* Returns SOLVED if there is a daemon to send to, and otherwise the reason, which it reports. */
verdict presence_check(const call *c, gpu_kind *gpu);
/* Has the next call ask again. */
void presence_doubt(void);
/* Leaves the daemon alone for a while, after a failure whose attempt began at `began`. */
void presence_pause(verdict v, double began);

#endif
