/* An array between guards, in any kind of memory, with a copy of what it ought to hold. */
#ifndef CONFORMANCE_BLOCK_H
#define CONFORMANCE_BLOCK_H

#include "client/eigmux.h"

typedef enum place { ORDINARY, SHARED, DEVICE, PLACES } place;
extern const char *const PLACE_NAMES[PLACES];

/* All zeros is an absent one, on which every function does nothing. */
typedef struct block {
    place place;
    size_t start, bytes; /* where the array starts, and the size with both guards */
    char *wanted;
    char *memory; /* the block itself, or for a DEVICE block what was last fetched */
    eigmux_buffer *buffer;
} block;

/* Guards and array start out as NaNs, in every floating type, that differ from place to place.
 * The array starts `skew` bytes, a multiple of 4, past the alignment of its kind of memory. */
block block_create(place where, size_t bytes, size_t skew);
void block_free(block *b);

/* The array as it ought to be. block_store makes it so. */
void *block_wanted(const block *b);
void block_store(const block *b);
eigmux_array block_array(const block *b);

/* The array as it is, once block_fetch has looked. */
void block_fetch(const block *b);
const void *block_seen(const block *b);
/* Expects what was fetched to be what is wanted, bit for bit, guards included. */
void block_expect_wanted(const block *b, const char *name);

#endif
