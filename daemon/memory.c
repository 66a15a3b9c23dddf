#include "daemon/memory.h"

#include "daemon/estimate.h"
#include "daemon/host.h"
#include "daemon/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* Retired regions are unpinned once the devices have been idle for LULL_MS. Those of devices that
 * never are must not pile up. Once they take one part in SOON_SHARE of the limit, or of
 * MOST_REGIONS, they go between two long jobs, and at one in NOW_SHARE they go regardless. */
enum { LULL_MS = 20, SOON_SHARE = 32, NOW_SHARE = 8, MOST_REGIONS = 65536 };

void memory_init(memory *m, uv_loop_t *loop, engine *e)
{
    *m = (memory){.loop = loop, .engine = e, .region_limit = host_budget()};
    uv_timer_init(loop, &m->lull);
    m->lull.data = m;
}

static void destroy(uv_work_t *chore)
{
    resource *r = chore->data;
    ledger_enter(NULL, estimate_allowance_for_bytes(r->size));
    if (r->place == PLACE_BUFFER) {
        device_free(&r->pool->device, r->slab);
    } else {
        device_unpin(&r->pool->device, r->slab, r->pinned);
        munmap(r->slab.memory, r->slab.bytes);
    }
    ledger_leave();
}

static void on_destroyed(uv_work_t *chore, int status UNUSED)
{
    resource *r = chore->data;
    r->memory->unpinning -= r->pinned > 0;
    free(r);
}

static size_t *account_of(resource *r)
{
    return r->place == PLACE_BUFFER ? &r->memory->buffer_bytes : &r->memory->region_bytes;
}

typedef struct charge {
    quota *quota;
    size_t amount;
} charge;

enum { CHARGES = 3 };

static void list_charges(const resource *r, charge list[CHARGES])
{
    quota *quotas = r->user->quotas;
    const bool buffer = r->place == PLACE_BUFFER;
    quota *on_device = &r->user->stakes[r->pool - r->memory->engine->pools].buffers;
    list[0] = (charge){&quotas[LIMIT_HANDLES], 1};
    list[1] = (charge){buffer ? on_device : &quotas[LIMIT_MAPPED], r->size};
    list[2] =
        (charge){&quotas[LIMIT_PINNED], !buffer && r->pool->device.backend->pin ? r->size : 0};
}

static void queue_destroy(resource *r)
{
    charge charges[CHARGES];
    list_charges(r, charges);
    for (int i = 0; i < CHARGES; i++)
        charges[i].quota->used -= charges[i].amount;
    *account_of(r) -= r->size;
    r->memory->unpinning += r->pinned > 0;
    uv_queue_work(r->memory->loop, &r->chore, destroy, on_destroyed);
}

static void destroy_retired(memory *m)
{
    for (resource *r; (r = SLIST_FIRST(&m->retired));) {
        SLIST_REMOVE_HEAD(&m->retired, in_retired);
        queue_destroy(r);
    }
    m->retired_bytes = m->retired_count = 0;
    uv_timer_stop(&m->lull);
}

static bool retired_exceed(const memory *m, size_t part)
{
    return m->retired_bytes > m->region_limit / part || m->retired_count > MOST_REGIONS / part;
}

void memory_sweep(memory *m)
{
    m->was_busy = true;
    if (retired_exceed(m, SOON_SHARE) &&
        (engine_device_load(m->engine, LENGTH_LONG) == 0 || retired_exceed(m, NOW_SHARE)))
        destroy_retired(m);
}

static void on_lull(uv_timer_t *lull)
{
    memory *m = lull->data;
    if (!m->was_busy && engine_device_load(m->engine, LENGTH_SHORT) == 0 &&
        engine_device_load(m->engine, LENGTH_LONG) == 0)
        destroy_retired(m);
    m->was_busy = false;
}

void resource_release(resource *r)
{
    if (--r->references > 0)
        return;
    if (r->pinned == 0) {
        queue_destroy(r);
        return;
    }
    memory *m = r->memory;
    SLIST_INSERT_HEAD(&m->retired, r, in_retired);
    m->retired_bytes += r->size;
    if (m->retired_count++ == 0)
        uv_timer_start(&m->lull, on_lull, LULL_MS, LULL_MS);
    memory_sweep(m);
}

static bool is_unfinished(const resource *r)
{
    return r->place == PLACE_REGION && r->pool->device.backend->pin && r->pinned < r->slab.bytes;
}

static void make_step(uv_work_t *chore)
{
    resource *r = chore->data;
    ledger_enter(NULL, estimate_allowance_for_bytes(r->size));
    if (r->place == PLACE_BUFFER)
        r->fault.code = device_alloc(&r->pool->device, r->size, &r->slab, &r->fault);
    else if (is_unfinished(r))
        r->fault.code = device_pin_piece(&r->pool->device, r->slab, &r->pinned, &r->fault);
    ledger_leave();
}

/* Each piece of a region queues anew, so that a large one does not hold up other clients. */
static void on_step(uv_work_t *chore, int status UNUSED)
{
    resource *r = chore->data;
    if (r->fault.code == 0 && is_unfinished(r))
        uv_queue_work(r->memory->loop, chore, make_step, on_step);
    else
        r->on_ready(r->context, r);
}

static int make(const resource *plan, fault *f)
{
    charge charges[CHARGES];
    list_charges(plan, charges);
    for (int i = 0; i < CHARGES; i++) {
        if (!quota_has_room(charges[i].quota, charges[i].amount))
            destroy_retired(plan->memory);
        TRY(quota_check(charges[i].quota, charges[i].amount, f));
    }
    resource *r = malloc(sizeof *r);
    if (!r)
        return FAIL(f, EIGMUX_ENOMEM, "the daemon is out of memory");
    *r = *plan;
    r->references = 1;
    r->chore.data = r;
    *account_of(r) += r->size;
    for (int i = 0; i < CHARGES; i++)
        charges[i].quota->used += charges[i].amount;
    uv_queue_work(r->memory->loop, &r->chore, make_step, on_step);
    return 0;
}

/* A file that could shrink, or huge pages that could run out, would let a client raise SIGBUS
 * in the daemon. The seals come first, since only they make the size last. */
static int measure_region(int fd, size_t *size, fault *f)
{
    const int seals = fcntl(fd, F_GET_SEALS);
    struct statfs system;
    struct stat file;
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstatfs(fd, &system) != 0 ||
        system.f_type != TMPFS_MAGIC || fstat(fd, &file) != 0)
        return FAIL(f, EIGMUX_EINVAL,
                    "a region must be a memfd of ordinary pages, sealed with F_SEAL_SHRINK");
    if (file.st_size <= 0)
        return FAIL(f, EIGMUX_EINVAL, "the region is empty");
    *size = (size_t)file.st_size;
    return 0;
}

static int admit_region(memory *m, size_t size, fault *f)
{
    if (size > m->region_limit - m->region_bytes)
        destroy_retired(m);
    if (size > m->region_limit - m->region_bytes)
        return FAIL(f, EIGMUX_ELIMIT,
                    "%zu MiB of shared memory is too big: the daemon's limit is %.0f MiB, of "
                    "which %.0f are in use",
                    mebibytes_needed(size), mebibytes(m->region_limit), mebibytes(m->region_bytes));
    return 0;
}

int memory_attach(memory *m, user *u, int fd, memory_callback on_ready, void *context, fault *f)
{
    size_t size;
    TRY(measure_region(fd, &size, f));
    TRY(admit_region(m, size, f));
    char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        return FAIL(f, errno == ENOMEM ? EIGMUX_ENOMEM : EIGMUX_EINVAL,
                    "cannot map the region for reading and writing: %s", strerror(errno));
    const int code = make(&(resource){.place = PLACE_REGION,
                                      .pool = &m->engine->pools[0],
                                      .slab = {mapping, size},
                                      .size = size,
                                      .user = u,
                                      .memory = m,
                                      .on_ready = on_ready,
                                      .context = context},
                          f);
    if (code != 0)
        munmap(mapping, size);
    return code;
}

int memory_alloc(memory *m, user *u, pool *on, size_t bytes, memory_callback on_ready,
                 void *context, fault *f)
{
    if (bytes > on->device.total_bytes)
        return FAIL(f, EIGMUX_ENOMEM,
                    "the buffer is too big for the device: it needs %zu MiB, of %.0f MiB in all",
                    mebibytes_needed(bytes), mebibytes(on->device.total_bytes));
    return make(&(resource){.place = PLACE_BUFFER,
                            .pool = on,
                            .size = bytes,
                            .user = u,
                            .memory = m,
                            .on_ready = on_ready,
                            .context = context},
                f);
}
