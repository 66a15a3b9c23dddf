#include "daemon/device.h"

#include "daemon/log.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* Small jobs of any size share a workspace, rather than each growing it a little. */
#define LEAST_WORKSPACE ((size_t)4 << 20)

int device_checked(int code, const fault *f)
{
    if (code == BACKEND_EBROKEN) {
        log_line("%s", f->message);
        _exit(EXIT_FAILURE);
    }
    return code;
}

int device_open(device *d, const backend *of, int ordinal, fault *f)
{
    eigmux_device_info info = {0};
    TRY(of->describe(ordinal, &info, f));
    *d = (device){.backend = of, .ordinal = ordinal, .total_bytes = (size_t)info.total_bytes};
    pthread_mutex_init(&d->resizing, NULL);
    pthread_mutex_init(&d->lock, NULL);
    pthread_cond_init(&d->returned, NULL);
    return 0;
}

void device_free(device *d, slab buffer)
{
    if (buffer.memory)
        d->backend->free(d->ordinal, buffer.memory, buffer.bytes);
}

/* Takes the smallest idle workspace of at least `bytes`. Needs the lock. */
static slab take_idle(device *d, size_t bytes)
{
    slab *best = NULL;
    for (slab *each = d->idle; each < d->idle + d->idle_count; each++)
        if (each->bytes >= bytes && (!best || each->bytes < best->bytes))
            best = each;
    if (!best)
        return (slab){0};
    const slab taken = *best;
    *best = d->idle[--d->idle_count];
    return taken;
}

/* Needs `resizing`. */
static bool free_one_idle(device *d)
{
    pthread_mutex_lock(&d->lock);
    const slab idle = take_idle(d, 0);
    pthread_mutex_unlock(&d->lock);
    device_free(d, idle);
    return idle.memory != NULL;
}

void device_trim(device *d)
{
    pthread_mutex_lock(&d->resizing);
    while (free_one_idle(d))
        continue;
    pthread_mutex_unlock(&d->resizing);
}

/* Needs `resizing`. */
static int allocate(device *d, size_t bytes, slab *s, fault *f)
{
    *s = (slab){.bytes = bytes};
    int code = EIGMUX_ENOMEM;
    if (bytes <= d->total_bytes) {
        do
            code = device_checked(d->backend->alloc(d->ordinal, bytes, &s->memory, f), f);
        while (code == EIGMUX_ENOMEM && free_one_idle(d));
    }
    return code;
}

static int too_big(device *d, const char *what, size_t bytes, fault *f)
{
    eigmux_device_info info = {0};
    TRY(device_checked(d->backend->describe(d->ordinal, &info, f), f));
    return FAIL(f, EIGMUX_ENOMEM,
                "the %s is too big for the memory of %s: it needs %zu MiB, and %.0f of %.0f MiB "
                "are free",
                what, info.name, mebibytes_needed(bytes), mebibytes((size_t)info.free_bytes),
                mebibytes(d->total_bytes));
}

int device_alloc(device *d, size_t bytes, slab *buffer, fault *f)
{
    pthread_mutex_lock(&d->resizing);
    const int code = allocate(d, MAX(bytes, (size_t)1), buffer, f);
    pthread_mutex_unlock(&d->resizing);
    return code == EIGMUX_ENOMEM ? too_big(d, "buffer", bytes, f) : code;
}

static bool borrow_idle(device *d, size_t bytes, slab *workspace)
{
    pthread_mutex_lock(&d->lock);
    *workspace = take_idle(d, bytes);
    d->borrowed_count += workspace->memory != NULL;
    pthread_mutex_unlock(&d->lock);
    return workspace->memory != NULL;
}

/* The new one replaces one that was too small, so there are never more than lanes. `alone` says
 * that no other workspace was left to make room. */
static int borrow_new(device *d, size_t bytes, slab *workspace, bool *alone, fault *f)
{
    pthread_mutex_lock(&d->resizing);
    free_one_idle(d);
    const int code = allocate(d, bytes, workspace, f);
    pthread_mutex_lock(&d->lock);
    *alone = d->idle_count + d->borrowed_count == 0;
    d->borrowed_count += code == 0;
    pthread_mutex_unlock(&d->lock);
    pthread_mutex_unlock(&d->resizing);
    return code;
}

static void await_return(device *d)
{
    pthread_mutex_lock(&d->lock);
    while (d->idle_count == 0 && d->borrowed_count > 0)
        pthread_cond_wait(&d->returned, &d->lock);
    pthread_mutex_unlock(&d->lock);
}

int device_borrow(device *d, size_t bytes, slab *workspace, fault *f)
{
    const size_t size = MAX(bytes, LEAST_WORKSPACE);
    while (!borrow_idle(d, size, workspace)) {
        bool alone;
        const int code = borrow_new(d, size, workspace, &alone, f);
        if (code != EIGMUX_ENOMEM)
            return code;
        if (alone || size > d->total_bytes)
            return too_big(d, "problem", size, f);
        await_return(d);
    }
    return 0;
}

void device_return(device *d, slab workspace)
{
    pthread_mutex_lock(&d->lock);
    d->idle[d->idle_count++] = workspace;
    d->borrowed_count--;
    pthread_cond_broadcast(&d->returned);
    pthread_mutex_unlock(&d->lock);
}

int device_pin_piece(device *d, slab memory, size_t *pinned, fault *f)
{
    const size_t piece = MIN(DEVICE_PIN_BYTES, memory.bytes - *pinned);
    TRY(device_checked(d->backend->pin(d->ordinal, memory.memory + *pinned, piece, f), f));
    *pinned += piece;
    return 0;
}

void device_unpin(device *d, slab memory, size_t pinned)
{
    for (size_t offset = 0; offset < pinned; offset += DEVICE_PIN_BYTES)
        d->backend->unpin(d->ordinal, memory.memory + offset);
}
