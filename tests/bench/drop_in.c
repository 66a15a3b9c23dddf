/* One program's calls of dsyevd or dsygvx, with the drop-in at its defaults and without it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "tests/bench/contenders.h"
#include "tests/bench/driver.h"
#include "tests/bench/failure.h"
#include "tests/bench/service.h"
#include "tests/support/cores.h"

typedef struct caller {
    pencil arrays;
    driver driver;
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

static bool open_in(side *s, void *library)
{
    caller *c = s->state;
    c->arrays = workload_pencil(s->work, s->arrays[ARRAY_A], s->arrays[ARRAY_B]);
    c->driver = driver_create(library, &c->arrays, s->work->wanted);
    return true;
}

static bool open_with(side *s)
{
    void *library = drop_in_for_selected_daemon();
    return library ? open_in(s, library) : fail("cannot load the drop-in: %s", dlerror());
}

static bool open_without(side *s)
{
    return open_in(s, RTLD_DEFAULT);
}

static bool keep_one_thread(side *s)
{
    caller *c = s->state;
    c->usual_threads = cores_give_blas(1);
    return true;
}

static bool run(side *s)
{
    caller *c = s->state;
    const int info = driver_call(&c->driver, &c->arrays, s->arrays[ARRAY_OUT]);
    return info == 0 || fail("INFO is %d", info);
}

static bool finish(side *s)
{
    const caller *c = s->state;
    driver_move_vectors(&c->driver, &c->arrays);
    if (c->usual_threads)
        cores_give_blas(c->usual_threads);
    return true;
}

static void close_caller(side *s)
{
    caller *c = s->state;
    if (c->usual_threads)
        cores_give_blas(c->usual_threads);
    driver_free(&c->driver);
}

#define CALLER .state_bytes = sizeof(caller), .run = run, .after = finish, .close = close_caller
#define WITH .is_ours = true, .may_use_no_daemon = true, .open = open_with

const method DROP_IN_ON_ALL_CORES = {CALLER, WITH};
const method DROP_IN_ON_ONE_CORE = {CALLER, WITH, .before = keep_one_thread};
const method DRIVER_ON_ALL_CORES = {CALLER, .open = open_without};
const method DRIVER_ON_ONE_CORE = {CALLER, .open = open_without, .before = keep_one_thread};
