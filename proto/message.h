/* MessagePack-RPC: messages read from a spool of bytes, and written to one. */
#ifndef PROTO_MESSAGE_H
#define PROTO_MESSAGE_H

#include "proto/schema.h"
#include "proto/spool.h"

typedef enum message_kind { MESSAGE_REQUEST, MESSAGE_REPLY, MESSAGE_NOTIFICATION } message_kind;

/* It borrows from its inbox, as do the spans decoded from it, until the next call on that. */
typedef struct message {
    message_kind kind;
    int64_t id;
    const msgpack_object *head; /* the method, or a reply's error */
    const msgpack_object *body; /* the parameters, or a reply's result */
} message;

/* All zeros is an empty one. */
typedef struct inbox {
    spool spool;
    size_t taken; /* the bytes of the last message, which stay until the next call */
    msgpack_zone *zone;
} inbox;

/* Room for received bytes, which inbox_commit then adds; NULL if memory is short. */
char *inbox_reserve(inbox *in, size_t *size);
void inbox_commit(inbox *in, size_t size);
/* Sets `found` if a whole message was there. After a failure the stream cannot be resumed. */
int inbox_next(inbox *in, message *m, bool *found, fault *f);
/* If the message in hand is large and nothing follows it, moves its memory to `keeper`, which is
 * empty. The spans that were decoded from it then last as long as that. */
void inbox_hand_over(inbox *in, spool *keeper);
bool inbox_is_empty(const inbox *in);
void inbox_free(inbox *in);

/* Decodes a request or a notification. Outputs that it does not place are inline, but for the
 * factor, which is absent. */
int message_request(const message *m, request *r, fault *f);
/* Decodes a reply into the struct that schema.h names for the method, or returns its error. A
 * failed job's `outcome` still gets its route. */
int message_result(const message *m, method of, void *result, fault *f);

/* These set out->failed if memory is short. A notification ignores `id`. */
void message_write_request(spool *out, int64_t id, const request *r);
void message_write_result(spool *out, int64_t id, method of, const void *result);
/* `route` may be NULL. An `id` of UNSET is written as nil: the request could not be read. */
void message_write_error(spool *out, int64_t id, const fault *f, const char *route);

#endif
