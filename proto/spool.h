/* A queue of bytes that keeps its memory between messages. All zeros is an empty one. */
#ifndef PROTO_SPOOL_H
#define PROTO_SPOOL_H

#include <stdbool.h>
#include <stddef.h>

/* An empty one holds no more than this, whatever it once carried. */
enum { SPOOL_KEPT_BYTES = 1 << 20 };

typedef struct spool {
    char *memory;
    size_t capacity, head, tail;
    bool failed; /* an append ran out of memory, and what it holds is not whole */
} spool;

static inline char *spool_data(const spool *s)
{
    return s->memory ? s->memory + s->head : NULL;
}

static inline size_t spool_size(const spool *s)
{
    return s->tail - s->head;
}

/* Returns room for at least `size` bytes, or NULL. spool_commit adds what was put there. */
char *spool_reserve(spool *s, size_t size);
void spool_commit(spool *s, size_t size);
void spool_append(spool *s, const void *data, size_t size);
/* Drops bytes from the front. Pointers into the spool do not outlive this or a reserve. */
void spool_consume(spool *s, size_t size);
/* Takes back the appends that followed the first `size` bytes, also one that failed. */
void spool_truncate(spool *s, size_t size);
void spool_free(spool *s);

#endif
