#include "proto/spool.h"

#include "proto/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FIRST_BYTES = 4096 };

char *spool_reserve(spool *s, size_t size)
{
    /* Moving only as much as was consumed keeps the cost linear. */
    if (s->capacity - s->tail < size && s->head > 0 && s->head >= spool_size(s)) {
        memmove(s->memory, spool_data(s), spool_size(s));
        s->tail -= s->head;
        s->head = 0;
    }
    if (!s->memory || s->capacity - s->tail < size) {
        const size_t capacity = MAX(MAX(2 * s->capacity, s->tail + size), (size_t)FIRST_BYTES);
        char *memory = realloc(s->memory, capacity);
        if (!memory)
            return NULL;
        pages_prefer_huge(memory, capacity);
        s->memory = memory;
        s->capacity = capacity;
    }
    return s->memory + s->tail;
}

void spool_commit(spool *s, size_t size)
{
    s->tail += size;
}

void spool_append(spool *s, const void *data, size_t size)
{
    char *room = spool_reserve(s, size);
    if (!room) {
        s->failed = true;
    } else if (size > 0) {
        memcpy(room, data, size);
        spool_commit(s, size);
    }
}

void spool_consume(spool *s, size_t size)
{
    s->head += size;
    if (s->head < s->tail)
        return;
    s->head = s->tail = 0;
    if (s->capacity > SPOOL_KEPT_BYTES)
        spool_free(s);
}

void spool_truncate(spool *s, size_t size)
{
    s->tail = s->head + size;
    s->failed = false;
}

void spool_free(spool *s)
{
    free(s->memory);
    *s = (spool){0};
}
