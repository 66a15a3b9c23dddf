#include "daemon/memory.h"

#include "daemon/host.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

void memory_init(memory *m, uv_loop_t *loop, engine *e)
{
    *m = (memory){.loop = loop, .engine = e, .region_limit = host_budget()};
}

static void destroy(uv_work_t *chore)
{
    resource *r = chore->data;
    if (r->place == PLACE_BUFFER) {
        device_free(&r->pool->device, r->slab);
    } else {
        device_unpin(&r->pool->device, r->slab, r->pinned);
        munmap(r->slab.memory, r->slab.bytes);
    }
}

static void on_destroyed(uv_work_t *chore, int status UNUSED)
{
    free(chore->data);
}

static size_t *account_of(resource *r)
{
    return r->place == PLACE_BUFFER ? &r->memory->buffer_bytes : &r->memory->region_bytes;
}

static void queue_destroy(resource *r)
{
    *account_of(r) -= r->size;
    uv_queue_work(r->memory->loop, &r->chore, destroy, on_destroyed);
}

static void destroy_retired(memory *m)
{
    for (resource *r; (r = SLIST_FIRST(&m->retired));) {
        SLIST_REMOVE_HEAD(&m->retired, in_retired);
        queue_destroy(r);
    }
    m->retired_bytes = 0;
}

/* A GPU that is never idle must not pile them up without end. */
void memory_sweep(memory *m)
{
    if (engine_device_load(m->engine) == 0 || m->retired_bytes > m->region_limit / 8)
        destroy_retired(m);
}

void resource_release(resource *r)
{
    if (--r->references > 0)
        return;
    if (r->pinned == 0) {
        queue_destroy(r);
        return;
    }
    SLIST_INSERT_HEAD(&r->memory->retired, r, in_retired);
    r->memory->retired_bytes += r->size;
    memory_sweep(r->memory);
}

static bool is_unfinished(const resource *r)
{
    return r->place == PLACE_REGION && r->pool->device.backend->pin && r->pinned < r->slab.bytes;
}

static void make_step(uv_work_t *chore)
{
    resource *r = chore->data;
    if (r->place == PLACE_BUFFER)
        r->fault.code = device_alloc(&r->pool->device, r->size, &r->slab, &r->fault);
    else if (is_unfinished(r))
        r->fault.code = device_pin_piece(&r->pool->device, r->slab, &r->pinned, &r->fault);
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
    resource *r = malloc(sizeof *r);
    if (!r)
        return FAIL(f, EIGMUX_ENOMEM, "the daemon is out of memory");
    *r = *plan;
    r->references = 1;
    r->chore.data = r;
    *account_of(r) += r->size;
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

int memory_attach(memory *m, int fd, memory_callback on_ready, void *context, fault *f)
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
                                      .memory = m,
                                      .on_ready = on_ready,
                                      .context = context},
                          f);
    if (code != 0)
        munmap(mapping, size);
    return code;
}

int memory_alloc(memory *m, pool *on, size_t bytes, memory_callback on_ready, void *context,
                 fault *f)
{
    return make(&(resource){.place = PLACE_BUFFER,
                            .pool = on,
                            .size = bytes,
                            .memory = m,
                            .on_ready = on_ready,
                            .context = context},
                f);
}
