#include "client/transfer.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>

/* A thread is worth starting for THREAD_BYTES, and more than MAX_THREADS find no more bandwidth.
 * They take chunks in turn, which evens out the columns of a triangle. */
enum { THREAD_BYTES = 1 << 20, MAX_THREADS = 8, CHUNK_BYTES = 256 << 10 };

typedef struct crew {
    const transfer *list;
    int count;
    atomic_int_fast64_t next_chunk;
} crew;

static void *take_chunks(void *argument)
{
    crew *c = argument;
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
    return NULL;
}

static int threads_for(const transfer *list, int count)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += shape_bytes(&list[i].shape) / (list[i].shape.part == 'A' ? 1 : 2);
    cpu_set_t allowed;
    if (bytes / THREAD_BYTES < 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (int)MIN(bytes / THREAD_BYTES, (size_t)MIN(CPU_COUNT(&allowed), (int)MAX_THREADS));
}

void transfer_all(const transfer *list, int count)
{
    crew c = {list, count, 0};
    const int wanted = threads_for(list, count) - 1;
    pthread_t helpers[MAX_THREADS];
    int started = 0;
    if (wanted > 0) {
        /* The program's signals must go to its own threads. */
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        while (started < wanted && pthread_create(&helpers[started], NULL, take_chunks, &c) == 0)
            started++;
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    take_chunks(&c);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
