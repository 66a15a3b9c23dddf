/* eigmux_alloc arrays and device buffers. */
#include "client/connect.h"
#include "client/descriptor.h"
#include "client/heap.h"
#include "client/last.h"
#include "client/stream.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

void *eigmux_alloc(size_t bytes)
{
    char *memory;
    fault f;
    return last_keep(heap_alloc(bytes, &memory, &f), &f) == 0 ? memory : NULL;
}

void eigmux_free(void *memory)
{
    if (memory)
        heap_free(memory);
}

static int attempt_alloc(eigmux *mux, void *context, fault *f)
{
    eigmux_buffer *buffer = context;
    request r;
    request_init(&r, METHOD_ALLOC);
    r.n = (int64_t)MIN(buffer->size, (size_t)INT64_MAX);
    r.device = mux->device;
    grant granted = {0};
    TRY(session_hold(mux->session, f));
    const int code = link_call(&mux->link, &r, &granted, INFINITY, f);
    if (code != 0)
        channel_leave(mux->session);
    buffer->session = mux->session;
    buffer->handle = granted.handle;
    return code;
}

static int alloc_buffer(eigmux *mux, size_t bytes, eigmux_buffer **buffer, fault *f)
{
    if (!buffer)
        return FAIL(f, EIGMUX_EINVAL, "buffer is NULL");
    *buffer = NULL;
    TRY(connect_enter(&mux, f));
    eigmux_buffer *made = malloc(sizeof *made);
    if (made)
        *made = (eigmux_buffer){.generation = descriptor_generation(), .size = bytes};
    const int code = made ? channel_try(mux, attempt_alloc, made, INFINITY, f)
                          : FAIL(f, EIGMUX_ENOMEM, "out of memory");
    channel_unlock(mux);
    if (code == 0)
        *buffer = made;
    else
        free(made);
    return code;
}

int eigmux_buffer_alloc(eigmux *mux, size_t bytes, eigmux_buffer **buffer)
{
    fault f;
    return last_keep(alloc_buffer(mux, bytes, buffer, &f), &f);
}

static int copy(eigmux *mux, int buffer_slot, eigmux_buffer *buffer, size_t offset, void *host,
                size_t bytes)
{
    eigmux_array arrays[SLOT_TO + 1] = {0};
    arrays[buffer_slot].buffer = buffer;
    arrays[buffer_slot].offset = buffer ? (int64_t)MIN(offset, (size_t)INT64_MAX) : 0;
    arrays[buffer_slot == SLOT_TO ? SLOT_FROM : SLOT_TO].host = host;
    fault f;
    return last_keep(stream_run(mux, METHOD_COPY, EIGMUX_FLOAT64, bytes, arrays, &f), &f);
}

int eigmux_buffer_upload(eigmux *mux, eigmux_buffer *buffer, size_t offset, const void *host,
                         size_t bytes)
{
    return copy(mux, SLOT_TO, buffer, offset, (void *)host, bytes);
}

int eigmux_buffer_download(eigmux *mux, eigmux_buffer *buffer, size_t offset, void *host,
                           size_t bytes)
{
    return copy(mux, SLOT_FROM, buffer, offset, host, bytes);
}

size_t eigmux_buffer_size(const eigmux_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

void eigmux_buffer_free(eigmux_buffer *buffer)
{
    if (buffer && buffer->generation == descriptor_generation()) {
        session_free_buffer(buffer->session, buffer->handle);
        channel_leave(buffer->session);
    }
    free(buffer);
}
