#include "daemon/device.h"

#include "daemon/ledger.h"
#include "daemon/lifeline.h"
#include "daemon/log.h"

#include <math.h>
#include <sys/param.h>

/* Small jobs of any size share a workspace, rather than each growing it a little. */
#define LEAST_WORKSPACE ((size_t)4 << 20)
/* A job that takes less of a workspace than this part is no reason to keep it. */
enum { NEEDED_SHARE = 4 };

int device_checked(int code, const fault *f)
{
    if (code == BACKEND_EBROKEN) {
        ledger_accuse();
        log_line(LOG_ERR, "%s", f->message);
        lifeline_abandon();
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
    return 0;
}

void device_free(device *d, slab buffer)
{
    if (buffer.memory)
        d->backend->free(d->ordinal, buffer.memory, buffer.bytes);
}

/* Takes the smallest idle workspace of at least `bytes` that was last needed before that time.
 * Needs the lock. */
static workspace take_idle(device *d, size_t bytes, double before)
{
    workspace *best = NULL;
    for (workspace *each = d->idle; each < d->idle + d->idle_count; each++)
        if (each->slab.bytes >= bytes && each->needed < before &&
            (!best || each->slab.bytes <= best->slab.bytes))
            best = each;
    if (!best)
        return (workspace){0};
    const workspace taken = *best;
    *best = d->idle[--d->idle_count];
    return taken;
}

/* Needs `resizing`. */
static bool free_one_idle(device *d, double before)
{
    pthread_mutex_lock(&d->lock);
    const slab idle = take_idle(d, 0, before).slab;
    pthread_mutex_unlock(&d->lock);
    device_free(d, idle);
    d->workspace_bytes -= idle.bytes;
    return idle.memory != NULL;
}

void device_trim(device *d, double since)
{
    pthread_mutex_lock(&d->resizing);
    while (free_one_idle(d, since))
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
        while (code == EIGMUX_ENOMEM && free_one_idle(d, INFINITY));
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

static bool borrow_idle(device *d, size_t bytes, workspace *borrowed)
{
    pthread_mutex_lock(&d->lock);
    *borrowed = take_idle(d, bytes, INFINITY);
    d->borrowed_count += borrowed->slab.memory != NULL;
    pthread_mutex_unlock(&d->lock);
    return borrowed->slab.memory != NULL;
}

/* The new one replaces one that was too small, so there are never more than lanes. `alone` says
 * that no other workspace was left to make room. */
static int borrow_new(device *d, size_t bytes, slab *made, bool *alone, fault *f)
{
    pthread_mutex_lock(&d->resizing);
    free_one_idle(d, INFINITY);
    const int code = allocate(d, bytes, made, f);
    pthread_mutex_lock(&d->lock);
    *alone = d->idle_count + d->borrowed_count == 0;
    d->borrowed_count += code == 0;
    d->workspace_bytes += code == 0 ? bytes : 0;
    pthread_mutex_unlock(&d->lock);
    pthread_mutex_unlock(&d->resizing);
    return code;
}

int device_borrow(device *d, size_t bytes, double now, workspace *borrowed, fault *f)
{
    const size_t size = MAX(bytes, LEAST_WORKSPACE);
    bool alone = true;
    int code = 0;
    if (!borrow_idle(d, size, borrowed))
        code =
            size > d->total_bytes ? EIGMUX_ENOMEM : borrow_new(d, size, &borrowed->slab, &alone, f);
    if (size >= borrowed->slab.bytes / NEEDED_SHARE)
        borrowed->needed = now;
    if (code != EIGMUX_ENOMEM)
        return code;
    return alone ? too_big(d, "problem", size, f) : DEVICE_EBUSY;
}

void device_return(device *d, workspace borrowed)
{
    pthread_mutex_lock(&d->lock);
    d->idle[d->idle_count++] = borrowed;
    d->borrowed_count--;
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
