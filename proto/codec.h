/* Packs and unpacks structs as MessagePack maps. One table of fields serves both directions. */
#ifndef PROTO_CODEC_H
#define PROTO_CODEC_H

#include "proto/request.h"

#include <msgpack.h>

typedef struct field field;

typedef struct kind {
    const char *expected; /* completes "KEY must be ..." */
    void (*pack)(msgpack_packer *out, const field *self, const void *value);
    /* Returns false for a value of the wrong form, and may then say why in `f`. */
    bool (*unpack)(const msgpack_object *in, const field *self, void *value, fault *f);
} kind;

/* A table of fields ends with one that has no name. */
struct field {
    const char *name;
    const kind *kind;
    size_t offset, size;
    const field *inner; /* of a map, or of a list's elements */
};

#define FIELD(name, kind, type, member) NESTED(name, kind, type, member, NULL)
#define NESTED(name, kind, type, member, inner)                                                    \
    {                                                                                              \
        name, &(kind), offsetof(type, member), sizeof(((type *)0)->member), inner                  \
    }

extern const kind codec_integer;  /* int64_t */
extern const kind codec_integers; /* a fixed array of int64_t */
extern const kind codec_real;     /* double */
extern const kind codec_flag;     /* bool */
extern const kind codec_letter;   /* char */
extern const kind codec_text;     /* a fixed array of char */
extern const kind codec_bytes;    /* span, which borrows from the message */
extern const kind codec_map;      /* a struct, by `inner` */

/* Leaves out the fields that equal those of `defaults`, if it is given. */
void codec_pack(msgpack_packer *out, const field *fields, const void *value, const void *defaults);
/* Leaves alone the fields that are missing or nil. An unknown key is refused if `strict`. */
int codec_unpack(const msgpack_object *in, const field *fields, bool strict, void *value, fault *f);

void codec_pack_string(msgpack_packer *out, const char *text);
/* Both take `str` and `bin` alike, since other languages' libraries send either. */
bool codec_equals(const msgpack_object *in, const char *text);
void codec_printable(const msgpack_object *in, char *text, size_t size);

#endif
