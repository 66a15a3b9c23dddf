/* Runs an add or a copy of any length. Ordinary arrays go in pieces, so that shared memory stays
 * bounded and the daemon works on one piece while the next is copied. */
#ifndef CLIENT_STREAM_H
#define CLIENT_STREAM_H

#include "client/channel.h"

/* `arrays` is indexed by slot. `n` is in elements of `type`, or in bytes for a copy. */
int stream_run(eigmux *mux, method what, eigmux_type type, size_t n,
               const eigmux_array arrays[SLOT_C + 1], fault *f);

#endif
