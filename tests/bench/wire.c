/* A client without libeigmux, as docs/protocol.md describes one. Packing the request and copying
 * the arrays out of the reply are part of its time. */
#include <errno.h>
#include <msgpack.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"

enum { REQUEST = 0, REPLY = 1, SPARE_BYTES = 4096 };

typedef struct client {
    int socket;
    msgpack_vrefbuffer request; /* it refers to the arrays, and does not copy them */
    msgpack_packer packer;
    msgpack_unpacker *unpacker;
    msgpack_unpacked reply;
} client;

static bool open_client(side *s)
{
    client *c = s->state;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = getenv("EIGMUX_SOCKET");
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path ? path : "");
    c->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    c->unpacker = msgpack_unpacker_new(SPARE_BYTES);
    msgpack_packer_init(&c->packer, &c->request, msgpack_vrefbuffer_write);
    return (c->unpacker && msgpack_vrefbuffer_init(&c->request, SPARE_BYTES, SPARE_BYTES) &&
            connect(c->socket, (struct sockaddr *)&address, sizeof address) == 0) ||
           fail("cannot connect to %s: %s", address.sun_path, strerror(errno));
}

static void close_client(side *s)
{
    client *c = s->state;
    msgpack_unpacked_destroy(&c->reply);
    if (c->unpacker)
        msgpack_unpacker_free(c->unpacker);
    msgpack_vrefbuffer_destroy(&c->request);
    if (c->socket > 0)
        close(c->socket);
}

static msgpack_packer *pack_text(msgpack_packer *out, const char *text)
{
    msgpack_pack_str_with_body(out, text, strlen(text));
    return out;
}

static void pack_letter(msgpack_packer *out, const char *key, char letter)
{
    pack_text(pack_text(out, key), (char[]){letter, '\0'});
}

static void pack_array(msgpack_packer *out, const char *key, const side *s, int array)
{
    msgpack_pack_bin_with_body(pack_text(out, key), s->arrays[array], s->work->arrays[array].bytes);
}

/* With the parameters that every job has, and room for `others`. */
static msgpack_packer *begin_request(side *s, const char *name, int others)
{
    client *c = s->state;
    msgpack_packer *out = &c->packer;
    const eigmux_type type = s->work->type;
    msgpack_vrefbuffer_clear(&c->request);
    msgpack_pack_array(out, 4);
    msgpack_pack_int(out, REQUEST);
    msgpack_pack_int64(out, s->calls);
    msgpack_pack_array(pack_text(out, name), 1);
    msgpack_pack_map(out, 3 + others);
    pack_text(pack_text(out, "type"), type == EIGMUX_INT32 ? "int32" : SCALARS[type].name);
    msgpack_pack_uint64(pack_text(out, "n"), s->work->n);
    pack_array(out, "a", s, ARRAY_A);
    return out;
}

static bool send_request(client *c)
{
    const struct msghdr message = {.msg_iov = (struct iovec *)msgpack_vrefbuffer_vec(&c->request),
                                   .msg_iovlen = msgpack_vrefbuffer_veclen(&c->request)};
    size_t bytes = 0;
    for (size_t k = 0; k < message.msg_iovlen; k++)
        bytes += message.msg_iov[k].iov_len;
    return sendmsg(c->socket, &message, MSG_NOSIGNAL) == (ssize_t)bytes ||
           fail("the request was not sent in full: %s", strerror(errno));
}

static bool receive_message(client *c, size_t expected_bytes)
{
    msgpack_unpack_return status;
    while ((status = msgpack_unpacker_next(c->unpacker, &c->reply)) == MSGPACK_UNPACK_CONTINUE) {
        if (!msgpack_unpacker_reserve_buffer(c->unpacker, expected_bytes + SPARE_BYTES))
            return fail("there is no memory for the reply");
        const ssize_t bytes = read(c->socket, msgpack_unpacker_buffer(c->unpacker),
                                   msgpack_unpacker_buffer_capacity(c->unpacker));
        if (bytes <= 0)
            return fail("the daemon closed the connection");
        msgpack_unpacker_buffer_consumed(c->unpacker, bytes);
        expected_bytes = 0;
    }
    return (status == MSGPACK_UNPACK_SUCCESS && c->reply.data.type == MSGPACK_OBJECT_ARRAY) ||
           fail("the reply is not MessagePack-RPC");
}

/* Returns the result, or NULL. */
static const msgpack_object *exchange(client *c, size_t expected_bytes)
{
    const msgpack_object_array *parts = &c->reply.data.via.array;
    if (!send_request(c))
        return NULL;
    do {
        if (!receive_message(c, expected_bytes))
            return NULL;
    } while (parts->size != 4 || parts->ptr[0].via.u64 != REPLY);
    if (parts->ptr[3].type == MSGPACK_OBJECT_MAP)
        return &parts->ptr[3];
    char error[512] = "";
    msgpack_object_print_buffer(error, sizeof error, parts->ptr[2]);
    fail("the daemon answered %s", error);
    return NULL;
}

static bool copy_out(const msgpack_object *result, const char *key, void *array, size_t bytes)
{
    for (uint32_t k = 0; k < result->via.map.size; k++) {
        const msgpack_object_kv *entry = &result->via.map.ptr[k];
        const msgpack_object_str *name = &entry->key.via.str;
        if (name->size == strlen(key) && memcmp(name->ptr, key, name->size) == 0 &&
            entry->val.type == MSGPACK_OBJECT_BIN && entry->val.via.bin.size >= bytes) {
            memcpy(array, entry->val.via.bin.ptr, bytes);
            return true;
        }
    }
    return bytes == 0 || fail("the result lacks %zu bytes of \"%s\"", bytes, key);
}

static void pack_solve(side *s)
{
    const task *t = &s->work->task;
    const bool is_batch = s->work->count > 1;
    msgpack_packer *out =
        begin_request(s, "solve", 4 + !t->is_standard + is_batch + (t->range == 'A' ? 0 : 2));
    msgpack_pack_int(pack_text(out, "itype"), t->itype);
    pack_letter(out, "jobz", t->jobz);
    pack_letter(out, "uplo", t->uplo);
    pack_letter(out, "range", t->range);
    if (!t->is_standard)
        pack_array(out, "b", s, ARRAY_B);
    if (is_batch)
        msgpack_pack_int(pack_text(out, "count"), s->work->count);
    if (t->range == 'I') {
        msgpack_pack_int(pack_text(out, "il"), t->first + 1);
        msgpack_pack_int(pack_text(out, "iu"), t->first + t->wanted);
    } else if (t->range == 'V') {
        msgpack_pack_double(pack_text(out, "vl"), t->vl);
        msgpack_pack_double(pack_text(out, "vu"), t->vu);
    }
}

static bool solve(side *s)
{
    const workload *work = s->work;
    const size_t vectors = workload_result_bytes(work, ARRAY_A);
    const size_t values = workload_result_bytes(work, ARRAY_OUT);
    int32_t found = 0;
    pack_solve(s);
    const msgpack_object *result = exchange(s->state, vectors + values);
    return result && copy_out(result, "vectors", s->arrays[ARRAY_A], vectors) &&
           copy_out(result, "w", s->arrays[ARRAY_OUT], values) &&
           copy_out(result, "found", &found, work->task.range == 'V' ? sizeof found : 0) &&
           workload_has_found(work, found);
}

static bool add(side *s)
{
    const size_t bytes = s->work->arrays[ARRAY_OUT].bytes;
    pack_array(begin_request(s, "add", 1), "b", s, ARRAY_B);
    const msgpack_object *result = exchange(s->state, bytes);
    return result && copy_out(result, "c", s->arrays[ARRAY_OUT], bytes);
}

#define CLIENT                                                                                     \
    .is_ours = true, .state_bytes = sizeof(client), .open = open_client, .close = close_client

const method OUR_INLINE_SOLVE = {CLIENT, .run = solve};
const method OUR_INLINE_ADD = {CLIENT, .run = add};
