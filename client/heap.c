#include "client/heap.h"

#include "client/descriptor.h"
#include "client/lock.h"
#include "client/session.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define LEAST_REGION ((size_t)1 << 20)
/* Empty regions count against the daemon's limit, so a process keeps only this part of it. */
enum { KEPT_SHARE = 16 };

typedef struct block {
    size_t offset, size;
} block;

typedef struct region {
    char *base;
    size_t size, used;
    int fd;
    uint64_t serial;
    bool abandoned;
    block *blocks; /* by offset */
    size_t block_count, block_capacity;
    struct region *next;
} region;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static region *regions; /* the most recently used first */
static uint64_t last_serial;
static size_t daemon_limit;

/* The child has neither the mappings nor the descriptors. */
static void in_child(void)
{
    static void *volatile inherited UNUSED;
    inherited = regions;
    pthread_mutex_init(&lock, NULL);
    regions = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, in_child);
}

static size_t machine_memory(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

/* Regions grow with the heap, so that many blocks need few descriptors, and in steps, so that a
 * problem which grows slowly does not need a new one each time. */
static size_t region_size_for(size_t bytes)
{
    size_t in_use = 0, step = LEAST_REGION;
    for (const region *r = regions; r; r = r->next)
        in_use += r->used;
    const size_t size = MAX(bytes, MIN(in_use / 8, 256 * LEAST_REGION));
    while (step < size / 16 && step < 64 * LEAST_REGION)
        step *= 2;
    return roundup(size, step);
}

static int create_memfd(void)
{
    return memfd_create("eigmux", MFD_CLOEXEC | MFD_ALLOW_SEALING);
}

static int region_map(region *r, fault *f)
{
    /* Past this limit ftruncate raises SIGXFSZ. */
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < r->size)
        return FAIL(f, EIGMUX_ELIMIT,
                    "%.0f MiB of shared memory is past this process's file size limit (ulimit -f)",
                    mebibytes(r->size));
    r->fd = descriptor_open(create_memfd);
    if (r->fd >= 0 && ftruncate(r->fd, (off_t)r->size) == 0 &&
        fcntl(r->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
        (r->base = mmap(NULL, r->size, PROT_READ | PROT_WRITE, MAP_SHARED, r->fd, 0)) !=
            MAP_FAILED) {
        madvise(r->base, r->size, MADV_DONTFORK);
        return 0;
    }
    fault_describe(f, "cannot make %.0f MiB of shared memory: %s", mebibytes(r->size),
                   strerror(errno));
    descriptor_close(r->fd);
    return f->code = EIGMUX_ENOMEM;
}

static int region_create(size_t bytes, region **made, fault *f)
{
    if (bytes > machine_memory())
        return FAIL(f, EIGMUX_ENOMEM, "%.0f MiB is too big for this machine's %.0f MiB of memory",
                    mebibytes(bytes), mebibytes(machine_memory()));
    region *r = malloc(sizeof *r);
    if (!r)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    *r = (region){.size = region_size_for(bytes), .serial = ++last_serial, .next = regions};
    const int code = region_map(r, f);
    if (code == 0)
        *made = regions = r;
    else
        free(r);
    return code;
}

/* Talks to the daemon, so it runs without the lock. */
static void destroy_all(region *list)
{
    for (region *r = list, *next; r; r = next) {
        next = r->next;
        session_detach_all(r->serial);
        munmap(r->base, r->size);
        descriptor_close(r->fd);
        free(r->blocks);
        free(r);
    }
}

/* Unlinks and returns the empty regions beyond the most recently used `kept_bytes`. */
static region *evict(size_t kept_bytes)
{
    region *evicted = NULL;
    for (region **at = &regions, *r; (r = *at);) {
        if (r->block_count == 0 && (r->abandoned || r->size > kept_bytes)) {
            *at = r->next;
            r->next = evicted;
            evicted = r;
        } else {
            kept_bytes -= r->block_count == 0 ? r->size : 0;
            at = &r->next;
        }
    }
    return evicted;
}

/* Looks from the end, where a run of allocations finds room at once. */
static bool find_gap(const region *r, size_t bytes, size_t *index)
{
    size_t end = r->size;
    for (*index = r->block_count; *index > 0; end = r->blocks[--*index].offset)
        if (end - r->blocks[*index - 1].offset - r->blocks[*index - 1].size >= bytes)
            return true;
    return end >= bytes;
}

/* A small block must not keep a large, otherwise empty region alive. */
static region *best_region(size_t bytes)
{
    const size_t largest_empty = 4 * region_size_for(bytes);
    region *best = NULL;
    size_t index;
    for (region *r = regions; r; r = r->next)
        if (!r->abandoned && r->size - r->used >= bytes && (!best || r->size < best->size) &&
            (r->block_count > 0 || r->size <= largest_empty) && find_gap(r, bytes, &index))
            best = r;
    return best;
}

static int carve(size_t bytes, char **memory, fault *f)
{
    region *r = best_region(bytes);
    if (!r)
        TRY(region_create(bytes, &r, f));
    if (r->block_count == r->block_capacity) {
        block *grown = realloc(r->blocks, (2 * r->block_capacity + 4) * sizeof *grown);
        if (!grown)
            return FAIL(f, EIGMUX_ENOMEM, "out of memory");
        r->blocks = grown;
        r->block_capacity = 2 * r->block_capacity + 4;
    }
    size_t index;
    find_gap(r, bytes, &index);
    block *b = &r->blocks[index];
    memmove(b + 1, b, (r->block_count++ - index) * sizeof *b);
    *b = (block){index > 0 ? b[-1].offset + b[-1].size : 0, bytes};
    r->used += bytes;
    *memory = r->base + b->offset;
    return 0;
}

int heap_alloc(size_t bytes, char **memory, fault *f)
{
    const size_t size = layout_aligned(MIN(MAX(bytes, (size_t)1), SIZE_MAX / 8));
    lock_take(&lock);
    const int code = carve(size, memory, f);
    lock_release(&lock);
    return code;
}

static region **find_region(const void *memory)
{
    region **at = &regions;
    while (*at && (uintptr_t)memory - (uintptr_t)(*at)->base >= (*at)->size)
        at = &(*at)->next;
    return at;
}

static int compare_offsets(const void *left, const void *right)
{
    const size_t a = ((const block *)left)->offset, b = ((const block *)right)->offset;
    return (a > b) - (a < b);
}

static void uncarve(void *memory, bool abandon)
{
    region **at = find_region(memory), *r = *at;
    if (!r || r->block_count == 0)
        return;
    const block key = {.offset = (size_t)((char *)memory - r->base)};
    block *b = bsearch(&key, r->blocks, r->block_count, sizeof key, compare_offsets);
    if (!b)
        return;
    r->used -= b->size;
    r->abandoned |= abandon;
    memmove(b, b + 1, (--r->block_count - (size_t)(b - r->blocks)) * sizeof *b);
    *at = r->next;
    r->next = regions;
    regions = r;
}

static void release(void *memory, bool abandon, bool keep_empty)
{
    lock_take(&lock);
    if (daemon_limit == 0)
        daemon_limit = machine_memory();
    uncarve(memory, abandon);
    region *evicted = evict(keep_empty ? daemon_limit / KEPT_SHARE : 0);
    lock_release(&lock);
    destroy_all(evicted);
}

void heap_free(void *memory)
{
    release(memory, false, true);
}

void heap_abandon(void *memory)
{
    release(memory, true, true);
}

void heap_condemn(const void *memory)
{
    lock_take(&lock);
    region *r = *find_region(memory);
    if (r)
        r->abandoned = true;
    lock_release(&lock);
}

void heap_heed_limit(size_t bytes)
{
    lock_take(&lock);
    daemon_limit = bytes;
    lock_release(&lock);
}

void heap_trim(void)
{
    release(NULL, false, false);
}

bool heap_locate(const void *memory, heap_place *found)
{
    lock_take(&lock);
    const region *r = *find_region(memory);
    if (r)
        *found = (heap_place){r->serial, r->fd, (size_t)((const char *)memory - r->base)};
    lock_release(&lock);
    return r != NULL;
}
