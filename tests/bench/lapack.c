/* One program's calls of LAPACK, with the drop-in at its defaults and without it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "tests/bench/contenders.h"
#include "tests/bench/driver.h"
#include "tests/bench/failure.h"
#include "tests/bench/service.h"
#include "tests/support/cores.h"

typedef struct caller {
    side *side;
    driver *drivers; /* one for each thread that takes members of a batch */
    int threads;
    atomic_int next_member, info;
    int usual_threads; /* 0 unless they have been taken away */
} caller;

static void *load_copy(void)
{
    char path[PATH_MAX];
    program_path(path, "../lib/libeigmux-lapack.so");
    const int original = open(path, O_RDONLY | O_CLOEXEC);
    const int copy = memfd_create("libeigmux-lapack", MFD_CLOEXEC);
    while (sendfile(copy, original, NULL, INT_MAX) > 0)
        continue;
    close(original);
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* The library stays with the daemon that it first met, so each daemon gets a copy of its own. */
static void *drop_in_for_selected_daemon(void)
{
    static char socket[PATH_MAX];
    static void *library;
    const char *selected = getenv("EIGMUX_SOCKET");
    if (selected && (!library || strcmp(socket, selected) != 0)) {
        snprintf(socket, sizeof socket, "%s", selected);
        unsetenv("EIGMUX_MIN_N");
        library = load_copy();
    }
    return library;
}

static bool open_in(side *s, void *library, const task *t, int cores)
{
    const workload *work = s->work;
    caller *c = s->state;
    c->side = s;
    c->threads = MIN(cores, work->count);
    c->drivers = zeroed(c->threads, sizeof *c->drivers);
    for (int k = 0; k < c->threads; k++)
        c->drivers[k] = driver_create(library, work->type, t, (int)work->n, (int)work->ld);
    return true;
}

static bool open_drop_in(side *s)
{
    void *library = drop_in_for_selected_daemon();
    return library ? open_in(s, library, &s->work->task, 1)
                   : fail("cannot load the drop-in: %s", dlerror());
}

static bool open_on_one_core(side *s)
{
    return open_in(s, RTLD_DEFAULT, &s->work->task, 1);
}

static bool open_on_all_cores(side *s)
{
    return open_in(s, RTLD_DEFAULT, &s->work->task, cores_count());
}

static bool open_whole(side *s)
{
    task whole = s->work->task;
    whole.range = 'A';
    return open_in(s, RTLD_DEFAULT, &whole, 1);
}

static bool keep_one_thread(side *s)
{
    caller *c = s->state;
    c->usual_threads = cores_give_blas(1);
    return true;
}

static void *member_of(const side *s, int array, int member)
{
    return (char *)s->arrays[array] + s->work->arrays[array].bytes / s->work->count * member;
}

static void solve_members(void *context, int thread)
{
    caller *c = context;
    const side *s = c->side;
    for (int k; (k = c->next_member++) < s->work->count;) {
        const int info = driver_call(&c->drivers[thread], member_of(s, ARRAY_A, k),
                                     member_of(s, ARRAY_B, k), member_of(s, ARRAY_OUT, k));
        if (info != 0)
            c->info = info;
    }
}

static bool run(side *s)
{
    caller *c = s->state;
    int info;
    if (s->work->count == 1) {
        info =
            driver_call(c->drivers, s->arrays[ARRAY_A], s->arrays[ARRAY_B], s->arrays[ARRAY_OUT]);
    } else {
        c->next_member = 0;
        cores_share(c->threads, solve_members, c);
        info = c->info;
    }
    return info == 0 || fail("INFO is %d", info);
}

static void restore_threads(const caller *c)
{
    if (c->usual_threads)
        cores_give_blas(c->usual_threads);
}

static bool finish(side *s)
{
    const caller *c = s->state;
    restore_threads(c);
    driver_move_vectors(c->drivers, s->arrays[ARRAY_A]);
    return workload_has_found(s->work, c->drivers->found);
}

static void bring_range_to_front(side *s, int array)
{
    const size_t each = s->work->arrays[array].bytes / s->work->n;
    char *all = s->arrays[array];
    memmove(all, all + s->work->task.first * each, s->work->task.wanted * each);
}

static bool finish_whole(side *s)
{
    restore_threads(s->state);
    bring_range_to_front(s, ARRAY_A);
    bring_range_to_front(s, ARRAY_OUT);
    return true;
}

static void close_caller(side *s)
{
    caller *c = s->state;
    restore_threads(c);
    for (int k = 0; k < c->threads; k++)
        driver_free(&c->drivers[k]);
    free(c->drivers);
}

#define CALLER .state_bytes = sizeof(caller), .run = run, .close = close_caller
#define DROP_IN .is_ours = true, .may_use_no_daemon = true, .open = open_drop_in, .after = finish
#define WHOLE .open = open_whole, .after = finish_whole
#define ONE_CORE .before = keep_one_thread

const method DROP_IN_ON_ALL_CORES = {CALLER, DROP_IN};
const method DROP_IN_ON_ONE_CORE = {CALLER, DROP_IN, ONE_CORE};
const method LAPACK_ON_ALL_CORES = {CALLER, .open = open_on_all_cores, .after = finish};
const method LAPACK_ON_ONE_CORE = {CALLER, .open = open_on_one_core, .after = finish, ONE_CORE};
const method WHOLE_LAPACK_ON_ALL_CORES = {CALLER, WHOLE};
const method WHOLE_LAPACK_ON_ONE_CORE = {CALLER, WHOLE, ONE_CORE};
