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
    while (free_one_idle(d))
        continue;
}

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
                "the %s is too big for the memory of %s: it needs %.0f MiB, and %.0f of %.0f MiB "
                "are free",
                what, info.name, mebibytes(bytes), mebibytes((size_t)info.free_bytes),
                mebibytes(d->total_bytes));
}

int device_alloc(device *d, size_t bytes, slab *buffer, fault *f)
{
    const int code = allocate(d, MAX(bytes, (size_t)1), buffer, f);
    return code == EIGMUX_ENOMEM ? too_big(d, "buffer", bytes, f) : code;
}

/* Returns whether some job has given memory back, so that another try is worth while. */
static bool await_return(device *d)
{
    pthread_mutex_lock(&d->lock);
    while (d->idle_count == 0 && d->borrowed_count > 0)
        pthread_cond_wait(&d->returned, &d->lock);
    const bool returned = d->idle_count > 0;
    pthread_mutex_unlock(&d->lock);
    return returned;
}

int device_borrow(device *d, size_t bytes, slab *workspace, fault *f)
{
    pthread_mutex_lock(&d->lock);
    *workspace = take_idle(d, bytes);
    d->borrowed_count += workspace->memory != NULL;
    pthread_mutex_unlock(&d->lock);
    if (workspace->memory)
        return 0;

    /* The new one replaces one that was too small, so there are never more than lanes. */
    free_one_idle(d);
    int code;
    do
        code = allocate(d, MAX(bytes, LEAST_WORKSPACE), workspace, f);
    while (code == EIGMUX_ENOMEM && bytes <= d->total_bytes && await_return(d));
    if (code != 0)
        return code == EIGMUX_ENOMEM ? too_big(d, "problem", bytes, f) : code;
    pthread_mutex_lock(&d->lock);
    d->borrowed_count++;
    pthread_mutex_unlock(&d->lock);
    return 0;
}

void device_return(device *d, slab workspace)
{
    pthread_mutex_lock(&d->lock);
    const bool kept = d->idle_count < DEVICE_MAX_LANES;
    if (kept)
        d->idle[d->idle_count++] = workspace;
    d->borrowed_count--;
    pthread_cond_broadcast(&d->returned);
    pthread_mutex_unlock(&d->lock);
    if (!kept)
        device_free(d, workspace);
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
