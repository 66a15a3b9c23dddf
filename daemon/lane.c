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

static int run_task(lane *l, task *t, fault *f)
{
    t->workspace = l->workspace.slab.memory;
    return device_checked(l->device->backend->run(l->state, t, f), f);
}

static int run_in_payload(lane *l, work *w, fault *f)
{
    work_clear(w, spool_data(&w->payload));
    return run_task(l, &w->task, f);
}

/* The outputs are cleared here too, so that no byte of an earlier job can come back. */
static int run_bounced(lane *l, work *w, fault *f)
{
    char *payload = spool_data(&w->payload), *bounce = l->bounce.memory;
    while (l->pinned < w->info_at)
        TRY(device_pin_piece(l->device, l->bounce, &l->pinned, f));
    memcpy(bounce, payload, w->outputs_at);
    work_clear(w, bounce);

    task t = w->task;
    for (int slot = 0; slot < SLOTS; slot++)
        if (w->request.arrays[slot].place == PLACE_INLINE)
            t.arrays[slot].data = bounce + (t.arrays[slot].data - payload);
    const int code = run_task(l, &t, f);
    w->task.route = t.route;
    memcpy(payload + w->outputs_at, bounce + w->outputs_at, w->info_at - w->outputs_at);
    return code;
}

void lane_execute(lane *l, work *w)
{
    w->fault.code = (l->bounce.memory ? run_bounced : run_in_payload)(l, w, &w->fault);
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
