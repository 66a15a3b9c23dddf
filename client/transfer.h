/* Copies arrays, on several threads where they are large. */
#ifndef CLIENT_TRANSFER_H
#define CLIENT_TRANSFER_H

#include "proto/layout.h"

typedef struct transfer {
    view to, from;
    shape shape;
} transfer;

void transfer_all(const transfer *list, int count);

#endif
