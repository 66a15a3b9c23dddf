#include "proto/codec.h"

#include <string.h>
#include <sys/param.h>

static span string_of(const msgpack_object *in)
{
    if (in->type == MSGPACK_OBJECT_STR)
        return (span){in->via.str.size ? in->via.str.ptr : "", in->via.str.size};
    if (in->type == MSGPACK_OBJECT_BIN)
        return (span){in->via.bin.size ? in->via.bin.ptr : "", in->via.bin.size};
    return (span){0};
}

/* Most names differ at once, so none is measured first. */
static bool spells(span s, const char *text)
{
    size_t same = 0;
    while (same < s.size && text[same] && text[same] == ((const char *)s.data)[same])
        same++;
    return s.data && same == s.size && !text[same];
}

bool codec_equals(const msgpack_object *in, const char *text)
{
    return spells(string_of(in), text);
}

void codec_printable(const msgpack_object *in, char *text, size_t size)
{
    const span s = string_of(in);
    const size_t length = MIN(s.size, size - 1);
    for (size_t i = 0; i < length; i++) {
        const char c = ((const char *)s.data)[i];
        text[i] = (char)(c >= ' ' && c <= '~' ? c : '?');
    }
    text[length] = '\0';
}

static void pack_chars(msgpack_packer *out, const char *text, size_t size)
{
    msgpack_pack_str(out, size);
    msgpack_pack_str_body(out, text, size);
}

void codec_pack_string(msgpack_packer *out, const char *text)
{
    pack_chars(out, text, strlen(text));
}

static bool is_packed(const field *each, const char *value, const char *defaults)
{
    return !defaults || memcmp(value + each->offset, defaults + each->offset, each->size) != 0;
}

void codec_pack(msgpack_packer *out, const field *fields, const void *value, const void *defaults)
{
    size_t count = 0;
    for (const field *each = fields; each->name; each++)
        count += is_packed(each, value, defaults);
    msgpack_pack_map(out, count);
    for (const field *each = fields; each->name; each++) {
        if (is_packed(each, value, defaults)) {
            codec_pack_string(out, each->name);
            each->kind->pack(out, each, (const char *)value + each->offset);
        }
    }
}

/* Gives the table's end if there is none. */
static const field *find_from(const field *each, span name)
{
    while (each->name && !spells(name, each->name))
        each++;
    return each;
}

static int unpack_pair(const msgpack_object_kv *pair, const field *each, bool strict, char *value,
                       fault *f)
{
    if (!each->name && strict) {
        char key[64];
        codec_printable(&pair->key, key, sizeof key);
        return FAIL(f, EIGMUX_EPROTOCOL, "unknown key \"%s\"", key);
    }
    if (!each->name || pair->val.type == MSGPACK_OBJECT_NIL)
        return 0;
    fault inner;
    inner.code = 0;
    if (each->kind->unpack(&pair->val, each, value + each->offset, &inner))
        return 0;
    if (inner.code)
        return FAIL(f, inner.code, "in \"%s\", %s", each->name, inner.message);
    return FAIL(f, EIGMUX_EPROTOCOL, "\"%s\" must be %s", each->name, each->kind->expected);
}

int codec_unpack(const msgpack_object *in, const field *fields, bool strict, void *value, fault *f)
{
    if (in->type != MSGPACK_OBJECT_MAP)
        return FAIL(f, EIGMUX_EPROTOCOL, "a map was expected");
    /* Our own messages have their keys in the table's order, so each search goes on from the last.
     */
    const field *each = fields;
    for (uint32_t i = 0; i < in->via.map.size; i++) {
        const span name = string_of(&in->via.map.ptr[i].key);
        each = find_from(each, name);
        if (!each->name)
            each = find_from(fields, name);
        TRY(unpack_pair(&in->via.map.ptr[i], each, strict, value, f));
    }
    return 0;
}

static void pack_integer(msgpack_packer *out, const field *self UNUSED, const void *value)
{
    msgpack_pack_int64(out, *(const int64_t *)value);
}

static bool unpack_integer(const msgpack_object *in, const field *self UNUSED, void *value,
                           fault *f UNUSED)
{
    const bool fits = (in->type == MSGPACK_OBJECT_NEGATIVE_INTEGER && in->via.i64 != UNSET) ||
                      (in->type == MSGPACK_OBJECT_POSITIVE_INTEGER && in->via.u64 <= INT64_MAX);
    if (fits)
        *(int64_t *)value = in->via.i64;
    return fits;
}

static void pack_integers(msgpack_packer *out, const field *self, const void *value)
{
    msgpack_pack_array(out, self->size / sizeof(int64_t));
    for (size_t i = 0; i < self->size / sizeof(int64_t); i++)
        pack_integer(out, self, (const int64_t *)value + i);
}

static bool unpack_integers(const msgpack_object *in, const field *self, void *value, fault *f)
{
    bool ok =
        in->type == MSGPACK_OBJECT_ARRAY && in->via.array.size == self->size / sizeof(int64_t);
    for (uint32_t i = 0; ok && i < in->via.array.size; i++)
        ok = unpack_integer(&in->via.array.ptr[i], self, (int64_t *)value + i, f);
    return ok;
}

static void pack_real(msgpack_packer *out, const field *self UNUSED, const void *value)
{
    msgpack_pack_double(out, *(const double *)value);
}

static bool unpack_real(const msgpack_object *in, const field *self, void *value, fault *f)
{
    int64_t whole;
    if (in->type == MSGPACK_OBJECT_FLOAT64 || in->type == MSGPACK_OBJECT_FLOAT32)
        *(double *)value = in->via.f64;
    else if (unpack_integer(in, self, &whole, f))
        *(double *)value = (double)whole;
    else
        return false;
    return true;
}

static void pack_flag(msgpack_packer *out, const field *self UNUSED, const void *value)
{
    (*(const bool *)value ? msgpack_pack_true : msgpack_pack_false)(out);
}

static bool unpack_flag(const msgpack_object *in, const field *self UNUSED, void *value,
                        fault *f UNUSED)
{
    *(bool *)value = in->type == MSGPACK_OBJECT_BOOLEAN && in->via.boolean;
    return in->type == MSGPACK_OBJECT_BOOLEAN;
}

static void pack_text(msgpack_packer *out, const field *self, const void *value)
{
    pack_chars(out, value, strnlen(value, self->size));
}

static bool unpack_letter(const msgpack_object *in, const field *self UNUSED, void *value,
                          fault *f UNUSED)
{
    const span s = string_of(in);
    if (s.size == 1)
        memcpy(value, s.data, 1);
    return s.size == 1;
}

static bool unpack_text(const msgpack_object *in, const field *self, void *value, fault *f UNUSED)
{
    codec_printable(in, value, self->size);
    return string_of(in).data != NULL;
}

static void pack_bytes(msgpack_packer *out, const field *self UNUSED, const void *value)
{
    const span *b = value;
    msgpack_pack_bin(out, b->size);
    msgpack_pack_bin_body(out, b->data, b->size);
}

static bool unpack_bytes(const msgpack_object *in, const field *self UNUSED, void *value,
                         fault *f UNUSED)
{
    *(span *)value = string_of(in);
    return in->type == MSGPACK_OBJECT_BIN;
}

static void pack_map(msgpack_packer *out, const field *self, const void *value)
{
    codec_pack(out, self->inner, value, NULL);
}

static bool unpack_map(const msgpack_object *in, const field *self, void *value, fault *f)
{
    return codec_unpack(in, self->inner, false, value, f) == 0;
}

const kind codec_integer = {"an integer", pack_integer, unpack_integer};
const kind codec_integers = {"a list of integers", pack_integers, unpack_integers};
const kind codec_real = {"a number", pack_real, unpack_real};
const kind codec_flag = {"true or false", pack_flag, unpack_flag};
const kind codec_letter = {"a string of one letter", pack_text, unpack_letter};
const kind codec_text = {"a string", pack_text, unpack_text};
const kind codec_bytes = {"a bin", pack_bytes, unpack_bytes};
const kind codec_map = {"a map", pack_map, unpack_map};
