#include "client/stream.h"

#include "client/connect.h"
#include "client/job.h"

#include <string.h>
#include <sys/param.h>

/* Of each array. Large enough that waking the copying threads is a small part of a piece. */
enum { PIECE_BYTES = 32 << 20, IN_FLIGHT = 2 };

static int start_piece(eigmux_job *piece, const eigmux_job *whole, int64_t first, int64_t length,
                       eigmux *mux, fault *f)
{
    const request *r = &whole->stage.request;
    const int64_t skipped = first * (int64_t)request_shape(r, SLOT_A).element;
    job_init(piece, r->method);
    piece->stage.request.type = r->type;
    piece->stage.request.n = length;
    for (int slot = 0; slot <= SLOT_C; slot++) {
        eigmux_array *a = &piece->stage.arrays[slot];
        *a = whole->stage.arrays[slot];
        if (a->host)
            a->host = (char *)a->host + skipped;
        else if (a->buffer)
            a->offset += skipped;
    }
    TRY(job_plan(piece, f));
    return job_start(piece, mux, f);
}

/* The pieces are of one length, so that the last takes the same route as the rest. */
static int run_pieces(const eigmux_job *whole, eigmux *mux, fault *f)
{
    const request *r = &whole->stage.request;
    const int64_t count =
        whole->stage.is_inline ? 1 : (int64_t)howmany(request_extent(r, SLOT_A), PIECE_BYTES);
    const int64_t length = roundup(howmany(r->n, count), 256);
    eigmux_job pieces[IN_FLIGHT];
    int64_t started = 0, settled = 0;
    int code = 0;
    while (settled < started || (code == 0 && started * length < r->n)) {
        const int64_t first = started * length;
        if (code == 0 && first < r->n && started - settled < IN_FLIGHT) {
            code = start_piece(&pieces[started % IN_FLIGHT], whole, first,
                               MIN(length, r->n - first), mux, f);
            started += code == 0;
        } else {
            eigmux_job *oldest = &pieces[settled++ % IN_FLIGHT];
            job_settle(oldest);
            if (code == 0)
                code = job_result(oldest, f);
        }
    }
    return code;
}

/* The daemon checks each piece, but by then the earlier ones have been written. */
static int check_buffers(const stage *s, fault *f)
{
    for (int slot = 0; slot <= SLOT_C; slot++)
        if (s->arrays[slot].buffer)
            TRY(request_check_bounds(&s->request, slot, s->arrays[slot].buffer->size, f));
    return 0;
}

int stream_run(eigmux *mux, method what, eigmux_type type, size_t n,
               const eigmux_array arrays[SLOT_C + 1], fault *f)
{
    eigmux_job whole;
    job_init(&whole, what);
    whole.stage.request.type = type;
    whole.stage.request.n = (int64_t)MIN(n, (size_t)INT64_MAX);
    memcpy(whole.stage.arrays, arrays, (SLOT_C + 1) * sizeof *arrays);
    if (job_plan(&whole, f) != 0 || whole.ended)
        return job_result(&whole, f);
    if (check_buffers(&whole.stage, f) != 0 || connect_enter(&mux, f) != 0)
        return job_refuse(&whole, f);
    const int code = run_pieces(&whole, mux, f);
    channel_unlock(mux);
    return code;
}
