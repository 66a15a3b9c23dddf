/* Finds where a MessagePack value ends and holds it to the wire's limits. It runs before
 * msgpack-c sees a message, since msgpack-c allocates for whatever count a message claims. */
#ifndef PROTO_FRAME_H
#define PROTO_FRAME_H

#include "proto/fault.h"

/* Sets `length` to that of the value at the start of `data`, or to 0 if more bytes are needed. */
int frame_measure(const void *data, size_t size, size_t *length, fault *f);

#endif
