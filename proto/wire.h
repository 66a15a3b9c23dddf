/* The wire's version and fixed limits. docs/protocol.md describes them. */
#ifndef PROTO_WIRE_H
#define PROTO_WIRE_H

enum {
    WIRE_VERSION = 1,
    /* A request's inline inputs together, and likewise its inline outputs. */
    WIRE_INLINE_BYTES = 64 << 20,
    /* Leaves room beside the inline arrays for a batch's results and the keys. */
    WIRE_MESSAGE_BYTES = 129 << 20,
    WIRE_MESSAGE_ITEMS = 4096,
    WIRE_MESSAGE_DEPTH = 8,
    WIRE_BATCH_COUNT = 1 << 24,
    WIRE_DEVICES = 64,
    WIRE_CLIENTS = 128, /* in one reply */
    WIRE_SESSION_BYTES = 16,
};

#endif
