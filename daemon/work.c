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

/* Gives the inline arrays of some slots their places from `base` on, and copies the inputs there.
 * Returns their bytes, and does nothing else if `base` is NULL. */
static size_t place_inline(task *t, int first, int end, char *base)
{
    size_t bytes = 0;
    for (int slot = first; slot < end; slot++) {
        const size_t size = inline_bytes(t->request, slot);
        char *at = layout_carve(base, &bytes, size);
        if (!base || t->request->arrays[slot].place != PLACE_INLINE)
            continue;
        if (slot < SLOT_FIRST_OUTPUT)
            memcpy(at, t->arrays[slot].data, size);
        t->arrays[slot].data = at;
    }
    return bytes;
}

static int claim(spool *s, size_t size, fault *f)
{
    if (!spool_reserve(s, size))
        return FAIL(f, EIGMUX_ENOMEM, "the daemon has no memory for %zu inline bytes", size);
    spool_commit(s, size);
    return 0;
}

static int make_room(work *w, fault *f)
{
    task *t = &w->task;
    w->input_bytes = place_inline(t, 0, SLOT_FIRST_OUTPUT, NULL);
    w->output_bytes = place_inline(t, SLOT_FIRST_OUTPUT, SLOTS, NULL);
    if (spool_size(&w->inputs) == 0) {
        TRY(claim(&w->inputs, w->input_bytes, f));
        place_inline(t, 0, SLOT_FIRST_OUTPUT, spool_data(&w->inputs));
    }
    TRY(claim(&w->outputs, w->output_bytes + 2 * (size_t)work_problems(w) * sizeof *t->info, f));
    place_inline(t, SLOT_FIRST_OUTPUT, SLOTS, spool_data(&w->outputs));
    t->info = (int32_t *)(spool_data(&w->outputs) + w->output_bytes);
    t->found = t->info + work_problems(w);
    return 0;
}

int work_prepare(work *w, const view placed[SLOTS], fault *f)
{
    const request *r = &w->request;
    TRY(check_inline(r, f));
    w->fault.code = 0;
    w->progress.stage = NULL;
    w->progress.percent = 0;
    w->task = (task){.request = r, .progress = &w->progress};
    for (int slot = 0; slot < SLOTS; slot++) {
        const operand *o = &r->arrays[slot];
        const view in_message = {(char *)o->payload.data, o->ld, o->stride};
        w->task.arrays[slot] = o->place == PLACE_INLINE ? in_message : placed[slot];
    }
    return make_room(w, f);
}

task work_begin(work *w, char *room)
{
    task t = w->task;
    char *outputs = room ? room + w->input_bytes : spool_data(&w->outputs);
    place_inline(&t, 0, SLOTS, room);
    memset(outputs, 0, w->output_bytes);
    memset(t.info, 0, spool_size(&w->outputs) - w->output_bytes);
    return t;
}

void work_end(work *w, const task *done, const char *room)
{
    w->task.route = done->route;
    if (room)
        memcpy(spool_data(&w->outputs), room + w->input_bytes, w->output_bytes);
}

void work_reset(work *w)
{
    spool_consume(&w->inputs, spool_size(&w->inputs));
    spool_consume(&w->outputs, spool_size(&w->outputs));
}

void work_free(work *w)
{
    spool_free(&w->inputs);
    spool_free(&w->outputs);
}
