#include "daemon/lane.h"

#include "proto/pages.h"
#include "proto/vigil.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

int lane_open(lane *l, device *d, fault *f)
{
    *l = (lane){.device = d};
    TRY(d->backend->lane_open(d->ordinal, &l->state, f));
    if (!d->backend->pin)
        return 0;
    const size_t bytes = roundup(WORK_INLINE_BYTES, DEVICE_PIN_BYTES);
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        fault_describe(f, "cannot map a lane's memory: %s", strerror(errno));
        lane_close(l);
        return f->code = EIGMUX_ENOMEM;
    }
    pages_prefer_huge(memory, bytes);
    l->bounce = (slab){memory, bytes};
    return 0;
}

void lane_close(lane *l)
{
    device_unpin(l->device, l->bounce, l->pinned);
    if (l->bounce.memory)
        munmap(l->bounce.memory, l->bounce.bytes);
    l->device->backend->lane_close(l->state);
}

void lane_rest(lane *l)
{
    if (l->device->backend->lane_rest)
        l->device->backend->lane_rest(l->state);
}

int lane_reserve(lane *l, work *w)
{
    fault *f = &w->fault;
    size_t bytes = 0;
    l->workspace = (workspace){0};
    int code = device_checked(l->device->backend->measure(l->state, &w->request, &bytes, f), f);
    if (code == 0 && bytes > 0)
        code = device_borrow(l->device, bytes, vigil_now(), &l->workspace, f);
    f->code = code == DEVICE_EBUSY ? 0 : code;
    return code;
}

static int run_task(lane *l, work *w, fault *f)
{
    while (l->bounce.memory && l->pinned < w->input_bytes + w->output_bytes)
        TRY(device_pin_piece(l->device, l->bounce, &l->pinned, f));
    task t = work_begin(w, l->bounce.memory);
    t.workspace = l->workspace.slab.memory;
    const int code = device_checked(l->device->backend->run(l->state, &t, f), f);
    work_end(w, &t, l->bounce.memory);
    return code;
}

void lane_execute(lane *l, work *w)
{
    w->fault.code = run_task(l, w, &w->fault);
    if (l->workspace.slab.memory)
        device_return(l->device, l->workspace);
}

void lane_run(lane *l, work *w)
{
    int code;
    while ((code = lane_reserve(l, w)) == DEVICE_EBUSY)
        usleep(1000);
    if (code == 0)
        lane_execute(l, w);
}
