#include "client/stage.h"

#include "client/descriptor.h"
#include "client/heap.h"
#include "client/outcome.h"
#include "client/transfer.h"

#include <string.h>

/* Up to here the socket is about as quick as shared memory, and needs no setting up. */
enum { INLINE_BYTES = 20 << 10 };

static int place_array(stage *s, int slot, fault *f)
{
    const eigmux_array *a = &s->arrays[slot];
    operand *o = &s->request.arrays[slot];
    const char *name = request_slot_name(&s->request, slot);
    if (a->host && a->buffer)
        return FAIL(f, EIGMUX_EINVAL, "%s is both on the host and in a device buffer", name);
    if (!a->buffer && a->offset != 0)
        return FAIL(f, EIGMUX_EINVAL, "%s has an offset, which is for device buffers", name);
    if (a->buffer && a->buffer->generation != descriptor_generation())
        return FAIL(f, EIGMUX_ELOST, "a forked child does not inherit device buffers");
    o->place = a->buffer ? PLACE_BUFFER : a->host ? PLACE_REGION : PLACE_ABSENT;
    o->handle = a->buffer ? a->buffer->handle : 0;
    o->offset = a->offset;
    return 0;
}

static view callers_view(const stage *s, int slot)
{
    const operand *o = &s->request.arrays[slot];
    return (view){o->place == PLACE_REGION ? s->arrays[slot].host : NULL, o->ld, o->stride};
}

/* The input whose copy an output may replace, or -1. */
static int twin_of(const stage *s, int slot)
{
    /* Fewer vectors than columns would lie over another member's matrix. */
    if (slot == SLOT_VECTORS && s->request.range == 'I' && request_members(&s->request) > 1)
        return -1;
    const int twin = slot == SLOT_FACTOR                                 ? SLOT_B
                     : slot == SLOT_VECTORS                              ? SLOT_A
                     : slot == SLOT_C && s->request.method == METHOD_ADD ? SLOT_A
                                                                         : -1;
    return twin >= 0 && s->is_copied[twin] ? twin : -1;
}

int stage_plan(stage *s, fault *f)
{
    for (int slot = 0; slot < SLOTS; slot++)
        TRY(place_array(s, slot, f));
    TRY(request_check(&s->request, f));

    view views[SLOTS];
    size_t moved = 0;
    s->size = 0;
    for (int slot = 0; slot < SLOTS; slot++) {
        heap_place ignored;
        views[slot] = callers_view(s, slot);
        s->is_copied[slot] = views[slot].data && !heap_locate(views[slot].data, &ignored);
        if (!s->is_copied[slot])
            continue;
        const shape whole = request_shape(&s->request, slot);
        const int twin = twin_of(s, slot);
        s->offsets[slot] = twin < 0 ? s->size : s->offsets[twin];
        s->size += twin < 0 ? layout_aligned(shape_bytes(&whole)) : 0;
        moved += shape_bytes(&whole);
    }
    s->is_inline = moved <= INLINE_BYTES;
    return request_check_overlap(&s->request, views, f);
}

static int name_in_region(eigmux *mux, const void *memory, double deadline, operand *o, fault *f)
{
    heap_place found;
    if (!heap_locate(memory, &found))
        return FAIL(f, EIGMUX_EINVAL, "an array was freed while a job was using it");
    o->offset = (int64_t)found.offset;
    const int code = session_attach(mux->session, found.serial, found.fd, deadline, &o->handle, f);
    if (code != EIGMUX_ELIMIT)
        return code;
    heap_trim(); /* our own empty regions may be what fills the daemon's limit */
    return session_attach(mux->session, found.serial, found.fd, deadline, &o->handle, f);
}

/* The unread triangle of an inline matrix travels too, so it is cleared. */
static int make_room(stage *s, eigmux *mux, char **room, fault *f)
{
    if (s->is_inline) {
        *room = spool_reserve(&mux->scratch, s->size);
        if (!*room)
            return FAIL(f, EIGMUX_ENOMEM, "out of memory");
        memset(*room, 0, s->size);
        return 0;
    }
    const size_t limit = (size_t)mux->link.greeting.limits.region_bytes;
    if (s->size > limit)
        return FAIL(f, EIGMUX_ELIMIT,
                    "the problem is too big: it needs %.0f MiB of shared memory, and the daemon's "
                    "limit is %.0f MiB",
                    mebibytes(s->size), mebibytes(limit));
    if (!s->shared)
        TRY(heap_alloc(s->size, &s->shared, f));
    *room = s->shared;
    return 0;
}

static void copy_in(const stage *s, char *room)
{
    transfer list[SLOT_FIRST_OUTPUT];
    int count = 0;
    for (int slot = 0; slot < SLOT_FIRST_OUTPUT; slot++) {
        const shape whole = request_shape(&s->request, slot);
        if (s->is_copied[slot])
            list[count++] = (transfer){view_packed(room + s->offsets[slot], &whole),
                                       callers_view(s, slot), whole};
    }
    transfer_all(list, count);
}

int stage_load(stage *s, eigmux *mux, double deadline, request *sent, fault *f)
{
    TRY(request_check_order(&s->request, mux->link.greeting.limits.order, f));
    char *room;
    TRY(make_room(s, mux, &room, f));
    copy_in(s, room);

    *sent = s->request;
    for (int slot = 0; slot < SLOTS; slot++) {
        operand *o = &sent->arrays[slot];
        const char *memory = s->is_copied[slot] ? room + s->offsets[slot] : s->arrays[slot].host;
        if (s->is_copied[slot])
            o->ld = o->stride = UNSET;
        if (s->is_copied[slot] && s->is_inline) {
            const shape whole = request_shape(sent, slot);
            o->place = PLACE_INLINE;
            if (slot < SLOT_FIRST_OUTPUT)
                o->payload = (span){memory, shape_bytes(&whole)};
        } else if (o->place == PLACE_REGION) {
            TRY(name_in_region(mux, memory, deadline, o, f));
        }
    }
    return 0;
}

static bool found_fits(const request *r, const outcome *result)
{
    bool fits = result->found.size == (size_t)request_members(r) * sizeof(int32_t);
    for (int64_t member = 0; fits && member < request_members(r); member++)
        fits = outcome_info(result, member) != 0 ||
               (uint64_t)outcome_found(result, r, member) <= (uint64_t)r->n;
    return fits;
}

static int check_sizes(const stage *s, const outcome *result, fault *f)
{
    const request *r = &s->request;
    bool right = r->count == UNSET ? !result->info.data
                                   : result->info.size == (size_t)r->count * sizeof(int32_t);
    for (int slot = SLOT_FIRST_OUTPUT; s->is_inline && slot < SLOTS; slot++) {
        const shape whole = request_shape(r, slot);
        right &= !s->is_copied[slot] || result->arrays[slot].size == shape_bytes(&whole);
    }
    right = right && (r->range != 'V' || found_fits(r, result));
    return right ? 0 : FAIL(f, EIGMUX_EPROTOCOL, "the daemon's reply has arrays of the wrong size");
}

/* The `count` members have the same number of eigenvalues. */
static void copy_out(const stage *s, const outcome *result, int64_t first, int64_t count)
{
    transfer list[SLOTS];
    int length = 0;
    for (int slot = SLOT_FIRST_OUTPUT; slot < SLOTS; slot++) {
        if (!s->is_copied[slot])
            continue;
        shape part = request_shape(&s->request, slot);
        void *copy =
            s->is_inline ? (void *)result->arrays[slot].data : s->shared + s->offsets[slot];
        const view from = view_member(view_packed(copy, &part), part.element, first);
        part.count = count;
        if (s->request.range == 'V' && slot != SLOT_FACTOR)
            *(slot == SLOT_W ? &part.rows : &part.columns) =
                outcome_found(result, &s->request, first);
        list[length++] =
            (transfer){view_member(callers_view(s, slot), part.element, first), from, part};
    }
    transfer_all(list, length);
}

int stage_unload(const stage *s, const outcome *result, fault *f)
{
    TRY(check_sizes(s, result, f));
    const request *r = &s->request;
    if (s->size == 0)
        return 0;
    for (int64_t first = 0, end = 1; first < request_members(r); first = end++) {
        if (outcome_info(result, first) != 0)
            continue;
        while (end < request_members(r) && outcome_info(result, end) == 0 &&
               outcome_found(result, r, end) == outcome_found(result, r, first))
            end++;
        copy_out(s, result, first, end - first);
    }
    return 0;
}

void stage_release(stage *s, bool answered)
{
    if (s->shared)
        (answered ? heap_free : heap_abandon)(s->shared);
    s->shared = NULL;
}

static bool is_shared(const stage *s, int slot)
{
    return s->request.arrays[slot].place == PLACE_REGION && !s->is_copied[slot];
}

void stage_condemn(const stage *s)
{
    for (int slot = SLOT_FIRST_OUTPUT; slot < SLOTS; slot++)
        if (is_shared(s, slot))
            heap_condemn(s->arrays[slot].host);
}

bool stage_shares_memory(const stage *s)
{
    bool shares = false;
    for (int slot = 0; slot < SLOTS; slot++)
        shares |= is_shared(s, slot);
    return shares;
}

static bool overlap(const stage *s, int one, int other)
{
    const uintptr_t a = (uintptr_t)s->arrays[one].host, b = (uintptr_t)s->arrays[other].host;
    return is_shared(s, one) && is_shared(s, other) && a < b + request_extent(&s->request, other) &&
           b < a + request_extent(&s->request, one);
}

bool stage_is_in_place(const stage *s)
{
    bool in_place = false;
    for (int output = SLOT_FIRST_OUTPUT; output < SLOTS; output++)
        in_place |= overlap(s, SLOT_A, output) || overlap(s, SLOT_B, output);
    return in_place;
}
