/* The daemon's path from a connection's bytes to a job that a lane could run. The first byte says
 * how many arrive at once. Every region and buffer is the same small array. */
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <sys/param.h>

#include "daemon/work.h"
#include "proto/message.h"

enum { REGION_BYTES = 1 << 16, MAX_ORDER = 23000, LARGEST_CLEARED = 1 << 20 };

static int prepare(work *w, fault *f)
{
    static _Alignas(256) char region[REGION_BYTES];
    request *r = &w->request;
    view placed[SLOTS] = {0};
    TRY(request_check(r, f));
    TRY(request_check_order(r, MAX_ORDER, f));
    for (int slot = 0; slot < SLOTS; slot++) {
        const operand *o = &r->arrays[slot];
        if (o->place != PLACE_REGION && o->place != PLACE_BUFFER)
            continue;
        TRY(request_check_bounds(r, slot, sizeof region, f));
        placed[slot] = (view){region + o->offset, o->ld, o->stride};
    }
    TRY(request_check_overlap(r, placed, f));
    return work_prepare(w, placed, f);
}

/* The last byte is found from the shape, as a back end finds it, and not by the checks' own sum. */
static void touch_ends(const work *w, int slot)
{
    const shape s = request_shape(&w->request, slot);
    if (w->request.arrays[slot].place == PLACE_ABSENT || shape_bytes(&s) == 0)
        return;
    const view first = w->task.arrays[slot], last = view_member(first, s.element, s.count - 1);
    (void)*(volatile char *)first.data;
    (void)*(volatile char *)(last.data + ((s.columns - 1) * last.ld + s.rows) * s.element - 1);
}

static int serve(const message *m, fault *f)
{
    work w = {0};
    TRY(message_request(m, &w.request, f));
    if (!method_is_job(w.request.method))
        return 0;
    const int code = prepare(&w, f);
    for (int slot = 0; code == 0 && slot < SLOTS; slot++)
        touch_ends(&w, slot);
    if (code == 0 && work_bytes(&w) <= LARGEST_CLEARED)
        work_begin(&w, NULL);
    work_free(&w);
    return code;
}

/* A refusal may quote the request, and must still be one that a client can read. */
static void refuse(int64_t id, const fault *f)
{
    inbox in = {0};
    message m;
    bool found;
    fault read;
    message_write_error(&in.spool, id, f, NULL);
    assert(inbox_next(&in, &m, &found, &read) == 0 && found && m.id == id);
    assert(f->code != 0 && message_result(&m, METHOD_FREE, NULL, &read) == f->code);
    assert(read.message[0] && strcmp(read.message, f->message) == 0);
    inbox_free(&in);
}

static bool drain(inbox *in)
{
    message m;
    fault f;
    for (bool found; inbox_next(in, &m, &found, &f) == 0;) {
        if (!found)
            return true;
        if (serve(&m, &f) != 0)
            refuse(m.id, &f);
    }
    refuse(UNSET, &f);
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    inbox in = {0};
    for (size_t at = 1, piece; at < size; at += piece) {
        char *room = inbox_reserve(&in, &piece);
        piece = MIN(MIN(piece, size - at), data[0] ? data[0] : SIZE_MAX);
        memcpy(room, data + at, piece);
        inbox_commit(&in, piece);
        if (!drain(&in))
            break;
    }
    inbox_free(&in);
    return 0;
}
