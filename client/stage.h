/* Gets a job's arrays to the daemon and its results back. Device buffers and eigmux_alloc arrays
 * are named where they are. Ordinary arrays are copied: into the message if they are small, and
 * otherwise into shared memory. */
#ifndef CLIENT_STAGE_H
#define CLIENT_STAGE_H

#include "client/channel.h"

typedef struct stage {
    request request; /* as the caller's arrays are laid out */
    eigmux_array arrays[SLOTS];
    bool is_copied[SLOTS];
    bool is_inline;
    size_t offsets[SLOTS], size; /* of the copies */
    char *shared;                /* holds them from stage_load until stage_release */
} stage;

/* Takes the request's places and offsets from the arrays, checks it, and plans the copies. */
int stage_plan(stage *s, fault *f);

/* Copies the inputs, and makes the request to send on `mux`. May return LINK_EDOWN. */
int stage_load(stage *s, eigmux *mux, double deadline, request *sent, fault *f);
/* Copies out the results of the problems that succeeded. */
int stage_unload(const stage *s, const outcome *result, fault *f);
/* `answered` says that no job can write to the copies any more. */
void stage_release(stage *s, bool answered);
/* A late job may write to the caller's eigmux_alloc arrays, so their memory is not used again. */
void stage_condemn(const stage *s);

/* Whether the daemon reads or writes the caller's own host memory, and whether it writes to
 * some that it also reads. */
bool stage_shares_memory(const stage *s);
bool stage_is_in_place(const stage *s);

#endif
