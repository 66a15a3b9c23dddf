#include "proto/schema.h"

#include <string.h>

static void pack_type(msgpack_packer *out, const field *self UNUSED, const void *value)
{
    codec_pack_string(out, scalars[*(const eigmux_type *)value].name);
}

static bool unpack_type(const msgpack_object *in, const field *self UNUSED, void *value,
                        fault *f UNUSED)
{
    for (int type = 0; type < SCALAR_TYPES; type++) {
        if (codec_equals(in, scalars[type].name)) {
            *(eigmux_type *)value = (eigmux_type)type;
            return true;
        }
    }
    return false;
}

/* An array that is not inline. */
typedef struct range {
    int64_t region, buffer, offset, ld, stride;
} range;

static const range range_defaults = {UNSET, UNSET, 0, UNSET, UNSET};
static const field range_fields[] = {
    FIELD("region", codec_integer, range, region), FIELD("buffer", codec_integer, range, buffer),
    FIELD("offset", codec_integer, range, offset), FIELD("ld", codec_integer, range, ld),
    FIELD("stride", codec_integer, range, stride), {0},
};

static void pack_operand(msgpack_packer *out, const field *self, const void *value)
{
    const operand *o = value;
    if (o->place == PLACE_ABSENT) {
        msgpack_pack_nil(out);
    } else if (o->place != PLACE_INLINE) {
        range r = {UNSET, UNSET, o->offset, o->ld, o->stride};
        *(o->place == PLACE_REGION ? &r.region : &r.buffer) = o->handle;
        codec_pack(out, range_fields, &r, &range_defaults);
    } else if (o->payload.data) {
        codec_bytes.pack(out, self, &o->payload);
    } else {
        msgpack_pack_true(out);
    }
}

static bool unpack_range(const msgpack_object *in, operand *o, fault *f)
{
    range r = range_defaults;
    if (in->type != MSGPACK_OBJECT_MAP || codec_unpack(in, range_fields, true, &r, f) != 0)
        return false;
    const bool in_region = r.region != UNSET;
    *o = (operand){.place = in_region ? PLACE_REGION : PLACE_BUFFER,
                   .handle = in_region ? r.region : r.buffer,
                   .offset = r.offset,
                   .ld = r.ld,
                   .stride = r.stride};
    return in_region != (r.buffer != UNSET);
}

static bool unpack_input(const msgpack_object *in, const field *self, void *value, fault *f)
{
    operand *o = value;
    *o = (operand){.place = PLACE_INLINE, .ld = UNSET, .stride = UNSET};
    return codec_bytes.unpack(in, self, &o->payload, f) || unpack_range(in, o, f);
}

static bool unpack_output(const msgpack_object *in, const field *self, void *value, fault *f)
{
    operand *o = value;
    bool wanted;
    if (!codec_flag.unpack(in, self, &wanted, f))
        return unpack_range(in, o, f);
    *o = (operand){.place = wanted ? PLACE_INLINE : PLACE_ABSENT, .ld = UNSET, .stride = UNSET};
    return true;
}

/* The field is an array of structs, each of `size` bytes, that directly follows its count. */
static void pack_list(msgpack_packer *out, const field *self, const char *array, size_t size)
{
    const size_t count = (size_t)((const int64_t *)array)[-1];
    msgpack_pack_array(out, count);
    for (size_t i = 0; i < count; i++)
        codec_map.pack(out, self, array + i * size);
}

static bool unpack_list(const msgpack_object *in, const field *self, char *array, size_t size,
                        fault *f)
{
    bool ok = in->type == MSGPACK_OBJECT_ARRAY && in->via.array.size <= self->size / size;
    for (size_t i = 0; ok && i < in->via.array.size; i++)
        ok = codec_map.unpack(&in->via.array.ptr[i], self, array + i * size, f);
    ((int64_t *)array)[-1] = ok ? in->via.array.size : 0;
    return ok;
}

static void pack_devices(msgpack_packer *out, const field *self, const void *value)
{
    pack_list(out, self, value, sizeof(eigmux_device_info));
}

static bool unpack_devices(const msgpack_object *in, const field *self, void *value, fault *f)
{
    return unpack_list(in, self, value, sizeof(eigmux_device_info), f);
}

static void pack_clients(msgpack_packer *out, const field *self, const void *value)
{
    pack_list(out, self, value, sizeof(eigmux_client_info));
}

static bool unpack_clients(const msgpack_object *in, const field *self, void *value, fault *f)
{
    return unpack_list(in, self, value, sizeof(eigmux_client_info), f);
}

/* The field is a whole eigmux_status_info. */
static void pack_routes(msgpack_packer *out, const field *self UNUSED, const void *value)
{
    const eigmux_status_info *status = value;
    msgpack_pack_map(out, (size_t)status->route_count);
    for (int64_t i = 0; i < status->route_count; i++) {
        codec_pack_string(out, status->routes[i].name);
        msgpack_pack_int64(out, status->routes[i].jobs);
    }
}

static bool unpack_routes(const msgpack_object *in, const field *self, void *value, fault *f)
{
    eigmux_status_info *status = value;
    bool ok = in->type == MSGPACK_OBJECT_MAP && in->via.map.size <= EIGMUX_MAX_ROUTES;
    for (status->route_count = 0; ok && status->route_count < in->via.map.size;) {
        const msgpack_object_kv *pair = &in->via.map.ptr[status->route_count];
        eigmux_route_count *route = &status->routes[status->route_count++];
        codec_printable(&pair->key, route->name, sizeof route->name);
        ok = codec_integer.unpack(&pair->val, self, &route->jobs, f);
    }
    return ok;
}

static const kind type_name = {"float64, float32, complex128, complex64 or int32", pack_type,
                               unpack_type};
static const kind input = {"a bin, or a map with either \"region\" or \"buffer\"", pack_operand,
                           unpack_input};
static const kind output = {"true, or a map with either \"region\" or \"buffer\"", pack_operand,
                            unpack_output};
static const kind devices = {"a list of devices", pack_devices, unpack_devices};
static const kind clients = {"a list of clients", pack_clients, unpack_clients};
static const kind routes = {"a map of counts", pack_routes, unpack_routes};

/* clang-format off */
#define NAMED(kind, type, member) FIELD(#member, kind, type, member)
#define JOB_FIELDS NAMED(codec_integer, request, device), NAMED(codec_real, request, deadline), \
    NAMED(codec_integer, request, tag)

static const field nothing[] = {{0}};

static const field hello_parameters[] = {
    NAMED(codec_integer, request, version),
    NAMED(codec_bytes, request, session),
    {0},
};
static const field feature_fields[] = {
    NAMED(codec_flag, struct features, batch),
    NAMED(codec_flag, struct features, standard),
    NAMED(codec_flag, struct features, subset),
    NAMED(codec_flag, struct features, progress),
    NAMED(codec_flag, struct features, ready),
    {0},
};
static const field limit_fields[] = {
    NAMED(codec_integer, struct limits, order),
    NAMED(codec_integer, struct limits, batch_count),
    NAMED(codec_integer, struct limits, inline_bytes),
    NAMED(codec_integer, struct limits, message_bytes),
    NAMED(codec_integer, struct limits, message_values),
    NAMED(codec_integer, struct limits, message_depth),
    NAMED(codec_integer, struct limits, region_bytes),
    NAMED(codec_integer, struct limits, requests),
    {0},
};
static const field hello_result[] = {
    NAMED(codec_integer, greeting, version),
    NAMED(codec_integer, greeting, epoch),
    NAMED(codec_real, greeting, silence),
    NAMED(codec_text, greeting, backend),
    NESTED("features", codec_map, greeting, features, feature_fields),
    NESTED("limits", codec_map, greeting, limits, limit_fields),
    {0},
};

static const field status_result[] = {
    NAMED(codec_text, eigmux_status_info, version),
    NAMED(codec_text, eigmux_status_info, backend),
    NAMED(codec_integer, eigmux_status_info, pid),
    NAMED(codec_integer, eigmux_status_info, epoch),
    NAMED(codec_integer, eigmux_status_info, uptime_seconds),
    NAMED(codec_integer, eigmux_status_info, devices),
    NAMED(codec_integer, eigmux_status_info, connections),
    NAMED(codec_integer, eigmux_status_info, jobs_done),
    NAMED(codec_integer, eigmux_status_info, jobs_failed),
    NAMED(codec_integer, eigmux_status_info, jobs_running),
    NAMED(codec_integer, eigmux_status_info, jobs_queued),
    NAMED(codec_integer, eigmux_status_info, region_bytes),
    NAMED(codec_integer, eigmux_status_info, buffer_bytes),
    NAMED(codec_integer, eigmux_status_info, workspace_bytes),
    NAMED(codec_integer, eigmux_status_info, latency_ns),
    NAMED(codec_integer, eigmux_status_info, restarts),
    {.name = "routes", .kind = &routes},
    {0},
};

static const field device_fields[] = {
    NAMED(codec_text, eigmux_device_info, name),
    NAMED(codec_integer, eigmux_device_info, compute_major),
    NAMED(codec_integer, eigmux_device_info, compute_minor),
    NAMED(codec_integer, eigmux_device_info, multiprocessors),
    NAMED(codec_integer, eigmux_device_info, threads_per_multiprocessor),
    NAMED(codec_integer, eigmux_device_info, threads_per_block),
    NAMED(codec_integer, eigmux_device_info, total_bytes),
    NAMED(codec_integer, eigmux_device_info, free_bytes),
    NAMED(codec_integers, eigmux_device_info, max_grid),
    NAMED(codec_integers, eigmux_device_info, max_block),
    NAMED(codec_integer, eigmux_device_info, busy_ns),
    NAMED(codec_integer, eigmux_device_info, jobs_done),
    NAMED(codec_integer, eigmux_device_info, jobs_running),
    NAMED(codec_integer, eigmux_device_info, jobs_queued),
    {0},
};
static const field devices_result[] = {
    NESTED("devices", devices, device_list, devices, device_fields),
    {0},
};

static const field clients_parameters[] = {FIELD("after", codec_integer, request, id), {0}};
static const field client_fields[] = {
    NAMED(codec_integer, eigmux_client_info, id),
    NAMED(codec_integer, eigmux_client_info, pid),
    NAMED(codec_integer, eigmux_client_info, uid),
    NAMED(codec_integer, eigmux_client_info, connections),
    NAMED(codec_integer, eigmux_client_info, jobs_done),
    NAMED(codec_integer, eigmux_client_info, jobs_failed),
    NAMED(codec_integer, eigmux_client_info, jobs_running),
    NAMED(codec_integer, eigmux_client_info, jobs_queued),
    NAMED(codec_integer, eigmux_client_info, latency_ns),
    NAMED(codec_integer, eigmux_client_info, region_bytes),
    NAMED(codec_integer, eigmux_client_info, buffer_bytes),
    {0},
};
static const field clients_result[] = {
    NESTED("clients", clients, client_list, clients, client_fields),
    {0},
};

static const field attach_result[] = {FIELD("region", codec_integer, grant, handle), {0}};
static const field detach_parameters[] = {FIELD("region", codec_integer, request, handle), {0}};
static const field alloc_parameters[] = {
    FIELD("bytes", codec_integer, request, n),
    NAMED(codec_integer, request, device),
    {0},
};
static const field alloc_result[] = {FIELD("buffer", codec_integer, grant, handle), {0}};
static const field free_parameters[] = {FIELD("buffer", codec_integer, request, handle), {0}};

static const field copy_parameters[] = {
    FIELD("bytes", codec_integer, request, n),
    FIELD("from", input, request, arrays[SLOT_FROM]),
    FIELD("to", output, request, arrays[SLOT_TO]),
    JOB_FIELDS,
    {0},
};
static const field copy_result[] = {FIELD("to", codec_bytes, outcome, arrays[SLOT_TO]), {0}};

static const field add_parameters[] = {
    NAMED(type_name, request, type),
    NAMED(codec_integer, request, n),
    FIELD("a", input, request, arrays[SLOT_A]),
    FIELD("b", input, request, arrays[SLOT_B]),
    FIELD("c", output, request, arrays[SLOT_C]),
    JOB_FIELDS,
    {0},
};
static const field add_result[] = {
    NAMED(codec_text, outcome, route),
    FIELD("c", codec_bytes, outcome, arrays[SLOT_C]),
    {0},
};

static const field solve_parameters[] = {
    NAMED(type_name, request, type),
    NAMED(codec_integer, request, itype),
    NAMED(codec_letter, request, jobz),
    NAMED(codec_letter, request, uplo),
    NAMED(codec_integer, request, n),
    NAMED(codec_integer, request, count),
    FIELD("a", input, request, arrays[SLOT_A]),
    FIELD("b", input, request, arrays[SLOT_B]),
    FIELD("w", output, request, arrays[SLOT_W]),
    FIELD("vectors", output, request, arrays[SLOT_VECTORS]),
    FIELD("factor", output, request, arrays[SLOT_FACTOR]),
    NAMED(codec_letter, request, range),
    NAMED(codec_integer, request, il),
    NAMED(codec_integer, request, iu),
    NAMED(codec_real, request, vl),
    NAMED(codec_real, request, vu),
    JOB_FIELDS,
    {0},
};
static const field solve_result[] = {
    NAMED(codec_text, outcome, route),
    FIELD("w", codec_bytes, outcome, arrays[SLOT_W]),
    FIELD("vectors", codec_bytes, outcome, arrays[SLOT_VECTORS]),
    FIELD("factor", codec_bytes, outcome, arrays[SLOT_FACTOR]),
    NAMED(codec_bytes, outcome, info),
    NAMED(codec_bytes, outcome, found),
    {0},
};

static const field cancel_parameters[] = {NAMED(codec_integer, request, id), {0}};
static const field progress_parameters[] = {
    NAMED(codec_integer, request, id),
    NAMED(codec_text, request, stage),
    NAMED(codec_integer, request, percent),
    {0},
};

const field refusal_fields[] = {
    NAMED(codec_integer, refusal, code),
    NAMED(codec_text, refusal, message),
    NAMED(codec_text, refusal, route),
    {0},
};
/* clang-format on */

const schema schemas[METHODS] = {
    [METHOD_HELLO] = {"hello", hello_parameters, hello_result},
    [METHOD_STATUS] = {"status", nothing, status_result},
    [METHOD_DEVICES] = {"devices", nothing, devices_result},
    [METHOD_CLIENTS] = {"clients", clients_parameters, clients_result},
    [METHOD_ATTACH] = {"attach", nothing, attach_result},
    [METHOD_DETACH] = {"detach", detach_parameters, nothing},
    [METHOD_ALLOC] = {"alloc", alloc_parameters, alloc_result},
    [METHOD_FREE] = {"free", free_parameters, nothing},
    [METHOD_COPY] = {"copy", copy_parameters, copy_result},
    [METHOD_ADD] = {"add", add_parameters, add_result},
    [METHOD_SOLVE] = {"solve", solve_parameters, solve_result},
    [METHOD_CANCEL] = {"cancel", cancel_parameters, NULL},
    [METHOD_PROGRESS] = {"progress", progress_parameters, NULL},
    [METHOD_CLOSING] = {"closing", nothing, NULL},
};
