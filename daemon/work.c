#include "daemon/work.h"

#include <string.h>

static size_t inline_bytes(const request *r, int slot)
{
    return r->arrays[slot].place == PLACE_INLINE ? request_extent(r, slot) : 0;
}

static int check_inline(const request *r, fault *f)
{
    size_t total[2] = {0, 0};
    for (int slot = 0; slot < SLOTS; slot++) {
        const size_t needed = inline_bytes(r, slot), given = r->arrays[slot].payload.size;
        if (slot < SLOT_FIRST_OUTPUT && given != needed)
            return FAIL(f, EIGMUX_EINVAL, "%s has %zu bytes, but its type and size call for %zu",
                        request_slot_name(r, slot), given, needed);
        total[slot >= SLOT_FIRST_OUTPUT] += needed;
    }
    if (total[0] > WIRE_INLINE_BYTES || total[1] > WIRE_INLINE_BYTES)
        return FAIL(f, EIGMUX_ELIMIT,
                    "the inline %s are past the limit of %d MiB: put them in a region",
                    total[0] > WIRE_INLINE_BYTES ? "inputs" : "outputs", WIRE_INLINE_BYTES >> 20);
    return 0;
}

int work_prepare(work *w, const view placed[SLOTS], fault *f)
{
    const request *r = &w->request;
    TRY(check_inline(r, f));
    size_t offsets[SLOTS + 1] = {0};
    for (int slot = 0; slot < SLOTS; slot++)
        offsets[slot + 1] = offsets[slot] + layout_aligned(inline_bytes(r, slot));
    w->outputs_at = offsets[SLOT_FIRST_OUTPUT];
    w->info_at = offsets[SLOTS];
    const size_t size = w->info_at + 2 * (size_t)work_problems(w) * sizeof(int32_t);

    spool_consume(&w->payload, spool_size(&w->payload));
    char *payload = spool_reserve(&w->payload, size);
    if (!payload)
        return FAIL(f, EIGMUX_ENOMEM, "the daemon has no memory for %zu inline bytes", size);
    spool_commit(&w->payload, size);

    w->fault.code = 0;
    w->task = (task){.request = r, .info = (int32_t *)(payload + w->info_at)};
    w->progress.stage = NULL;
    w->progress.percent = 0;
    w->task.progress = &w->progress;
    w->task.found = w->task.info + work_problems(w);
    for (int slot = 0; slot < SLOTS; slot++) {
        const operand *o = &r->arrays[slot];
        const view in_payload = {payload + offsets[slot], o->ld, o->stride};
        w->task.arrays[slot] = o->place == PLACE_INLINE ? in_payload : placed[slot];
        if (o->payload.size > 0)
            memcpy(payload + offsets[slot], o->payload.data, o->payload.size);
    }
    return 0;
}

void work_clear(work *w, char *arrays)
{
    memset(arrays + w->outputs_at, 0, w->info_at - w->outputs_at);
    memset(w->task.info, 0, spool_size(&w->payload) - w->info_at);
}
