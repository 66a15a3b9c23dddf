#include "tests/support/cores.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

__attribute__((weak)) int openblas_get_num_threads(void);
__attribute__((weak)) void openblas_set_num_threads(int threads);

typedef struct queue {
    void (*work)(void *context, int k);
    void *context;
    int count;
    atomic_int next;
} queue;

int cores_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int cores_give_blas(int threads)
{
    if (!openblas_set_num_threads)
        return threads;
    int before = openblas_get_num_threads();
    if (threads != before)
        openblas_set_num_threads(threads);
    return before;
}

static void *drain(void *argument)
{
    queue *q = argument;
    for (int k; (k = q->next++) < q->count;)
        q->work(q->context, k);
    return NULL;
}

void cores_share(int count, void (*work)(void *context, int k), void *context)
{
    queue q = {work, context, count, 0};
    if (count <= 1) {
        drain(&q);
        return;
    }
    int blas_threads = cores_give_blas(1), wanted = MIN(count, cores_count()) - 1, started = 0;
    pthread_t others[wanted + 1];
    while (started < wanted && pthread_create(&others[started], NULL, drain, &q) == 0)
        started++;
    drain(&q);
    while (started > 0)
        pthread_join(others[--started], NULL);
    cores_give_blas(blas_threads);
}

typedef struct copying {
    char *to;
    const char *from;
    size_t to_step, from_step, bytes, total, parts;
} copying;

static void copy_part(void *context, int part)
{
    const copying *c = context;
    const size_t end = c->total * (part + 1) / c->parts;
    for (size_t at = c->total * part / c->parts, length; at < end; at += length) {
        const size_t run = at / c->bytes, offset = at % c->bytes;
        length = MIN(c->bytes - offset, end - at);
        memcpy(c->to + run * c->to_step + offset, c->from + run * c->from_step + offset, length);
    }
}

void cores_copy(void *to, size_t to_step, const void *from, size_t from_step, size_t bytes,
                size_t count)
{
    enum { LEAST_SHARED = 64 << 20, PART_BYTES = 8 << 20 };
    const size_t total = bytes * count, parts = total < LEAST_SHARED ? 1 : total / PART_BYTES;
    cores_share((int)parts, copy_part,
                &(copying){to, from, to_step, from_step, bytes, total, parts});
}
