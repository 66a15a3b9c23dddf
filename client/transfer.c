#include "client/transfer.h"

#include "client/crew.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>

/* A thread is worth waking for THREAD_BYTES. They take chunks in turn, which evens out the columns
 * of a triangle. */
enum { THREAD_BYTES = 256 << 10, CHUNK_BYTES = 128 << 10 };

typedef struct chunks {
    const transfer *list;
    int count;
    atomic_int_fast64_t next_chunk;
} chunks;

static void take_chunks(void *argument)
{
    chunks *c = argument;
    int64_t chunks_before = 0, chunk = c->next_chunk++;
    for (const transfer *t = c->list; t < c->list + c->count; t++) {
        const int64_t elements = shape_elements(&t->shape);
        const int64_t step = CHUNK_BYTES / (int64_t)t->shape.element;
        for (int64_t begin; (begin = (chunk - chunks_before) * step) < elements;) {
            layout_copy_range(t->to, t->from, &t->shape, begin, MIN(begin + step, elements));
            chunk = c->next_chunk++;
        }
        chunks_before += howmany(elements, step);
    }
}

static int threads_for(const transfer *list, int count)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += shape_bytes(&list[i].shape) / (list[i].shape.part == 'A' ? 1 : 2);
    cpu_set_t allowed;
    if (bytes / THREAD_BYTES < 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (int)MIN(bytes / THREAD_BYTES, (size_t)MIN(CPU_COUNT(&allowed), CREW_HELPERS + 1));
}

void transfer_all(const transfer *list, int count)
{
    chunks c = {list, count, 0};
    crew_run(take_chunks, &c, threads_for(list, count) - 1);
}
