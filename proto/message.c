#include "proto/message.h"

#include "proto/frame.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { READ_BYTES = 16 << 10 };

static void drop_taken(inbox *in)
{
    spool_consume(&in->spool, in->taken);
    in->taken = 0;
}

char *inbox_reserve(inbox *in, size_t *size)
{
    drop_taken(in);
    char *room = spool_reserve(&in->spool, READ_BYTES);
    *size = in->spool.capacity - in->spool.tail;
    return room;
}

void inbox_commit(inbox *in, size_t size)
{
    spool_commit(&in->spool, size);
}

bool inbox_is_empty(const inbox *in)
{
    return spool_size(&in->spool) == in->taken;
}

/* The inbox would not keep so much anyway. The keeper is not given far more than it is charged. */
void inbox_hand_over(inbox *in, spool *keeper)
{
    if (!inbox_is_empty(in) || in->taken <= SPOOL_KEPT_BYTES || in->taken < in->spool.capacity / 3)
        return;
    spool_free(keeper);
    *keeper = in->spool;
    in->spool = (spool){0};
    in->taken = 0;
}

void inbox_free(inbox *in)
{
    spool_free(&in->spool);
    msgpack_zone_free(in->zone);
    *in = (inbox){0};
}

static int open_envelope(const msgpack_object *whole, message *m, fault *f)
{
    const uint32_t size = whole->type == MSGPACK_OBJECT_ARRAY ? whole->via.array.size : 0;
    const msgpack_object *item = whole->via.array.ptr;
    if (size >= 3 && item[0].type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
        item[0].via.u64 <= MESSAGE_NOTIFICATION) {
        *m = (message){(message_kind)item[0].via.u64, UNSET, &item[size - 2], &item[size - 1]};
        const bool anonymous = m->kind == MESSAGE_REPLY && item[1].type == MSGPACK_OBJECT_NIL;
        if (m->kind == MESSAGE_NOTIFICATION
                ? size == 3
                : size == 4 && (anonymous || codec_integer.unpack(&item[1], NULL, &m->id, f)))
            return 0;
    }
    return FAIL(f, EIGMUX_EPROTOCOL,
                "the message is not MessagePack-RPC: a request is [0, id, method, parameters]");
}

int inbox_next(inbox *in, message *m, bool *found, fault *f)
{
    drop_taken(in);
    TRY(frame_measure(spool_data(&in->spool), spool_size(&in->spool), &in->taken, f));
    *found = in->taken > 0;
    if (!*found)
        return 0;
    if (in->zone)
        msgpack_zone_clear(in->zone);
    else
        in->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    /* Unlike msgpack_unpack_next, this reuses a zone, so a warm connection allocates nothing. */
    msgpack_object whole;
    if (!in->zone || msgpack_unpack(spool_data(&in->spool), in->taken, NULL, in->zone, &whole) !=
                         MSGPACK_UNPACK_SUCCESS)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory while reading a message");
    return open_envelope(&whole, m, f);
}

static void init_for_wire(request *r, method m)
{
    request_init(r, m);
    if (method_is_job(m))
        r->arrays[SLOT_FIRST_OUTPUT].place = PLACE_INLINE;
    if (m == METHOD_SOLVE)
        r->arrays[SLOT_VECTORS].place = PLACE_INLINE;
}

int message_request(const message *m, request *r, fault *f)
{
    int index = 0;
    while (index < METHODS && !codec_equals(m->head, schemas[index].name))
        index++;
    if (index == METHODS) {
        char name[64];
        codec_printable(m->head, name, sizeof name);
        return FAIL(f, EIGMUX_EPROTOCOL, "unknown method \"%s\"", name);
    }
    const bool notification = !schemas[index].result;
    if (notification != (m->kind == MESSAGE_NOTIFICATION))
        return FAIL(f, EIGMUX_EPROTOCOL, "\"%s\" is a %s", schemas[index].name,
                    notification ? "notification: [2, method, parameters]"
                                 : "request: [0, id, method, parameters]");
    init_for_wire(r, (method)index);

    /* RPC libraries wrap the one map in a list of arguments. */
    const msgpack_object *map = m->body;
    if (map->type == MSGPACK_OBJECT_ARRAY && map->via.array.size == 0)
        return 0;
    if (map->type == MSGPACK_OBJECT_ARRAY && map->via.array.size == 1)
        map = map->via.array.ptr;
    if (map->type != MSGPACK_OBJECT_MAP)
        return FAIL(f, EIGMUX_EPROTOCOL, "the parameters must be one map");
    return codec_unpack(map, schemas[index].parameters, true, r, f);
}

int message_result(const message *m, method of, void *result, fault *f)
{
    if (m->head->type == MSGPACK_OBJECT_NIL)
        return codec_unpack(m->body, schemas[of].result, false, result, f);
    refusal error = {0};
    TRY(codec_unpack(m->head, refusal_fields, false, &error, f));
    if (error.code == 0 || error.code < INT_MIN || error.code > INT_MAX)
        return FAIL(f, EIGMUX_EPROTOCOL, "the daemon sent an error with no valid code");
    if (method_is_job(of))
        memcpy(((outcome *)result)->route, error.route, sizeof error.route);
    return FAIL(f, (int)error.code, "%s", error.message);
}

static int append(void *out, const char *data, size_t size)
{
    spool_append(out, data, size);
    return 0;
}

static msgpack_packer begin(spool *out, message_kind what, int64_t id)
{
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, append);
    msgpack_pack_array(&packer, what == MESSAGE_NOTIFICATION ? 3 : 4);
    msgpack_pack_int(&packer, (int)what);
    if (what != MESSAGE_NOTIFICATION && id == UNSET)
        msgpack_pack_nil(&packer);
    else if (what != MESSAGE_NOTIFICATION)
        msgpack_pack_int64(&packer, id);
    return packer;
}

void message_write_request(spool *out, int64_t id, const request *r)
{
    const schema *s = &schemas[r->method];
    request defaults;
    request_init(&defaults, r->method);
    msgpack_packer packer = begin(out, s->result ? MESSAGE_REQUEST : MESSAGE_NOTIFICATION, id);
    codec_pack_string(&packer, s->name);
    msgpack_pack_array(&packer, 1);
    codec_pack(&packer, s->parameters, r, &defaults);
}

void message_write_result(spool *out, int64_t id, method of, const void *result)
{
    static const outcome absent;
    msgpack_packer packer = begin(out, MESSAGE_REPLY, id);
    msgpack_pack_nil(&packer);
    codec_pack(&packer, schemas[of].result, result, method_is_job(of) ? &absent : NULL);
}

void message_write_error(spool *out, int64_t id, const fault *f, const char *route)
{
    static const refusal absent;
    refusal error = {.code = f->code};
    snprintf(error.message, sizeof error.message, "%s", f->message);
    snprintf(error.route, sizeof error.route, "%s", route ? route : "");
    msgpack_packer packer = begin(out, MESSAGE_REPLY, id);
    codec_pack(&packer, refusal_fields, &error, &absent);
    msgpack_pack_nil(&packer);
}
