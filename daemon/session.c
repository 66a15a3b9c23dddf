#include "daemon/session.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct session {
    session_table *table;
    eigmux_client_info info;
    unsigned char token[WIRE_SESSION_BYTES];
    bool is_shared;
    void *resources; /* a tsearch tree, by handle */
    TAILQ_ENTRY(session) in_table;
};

static session *find_shared(session_table *table, uid_t uid, span token)
{
    session *s = TAILQ_FIRST(&table->all);
    while (s && (!s->is_shared || s->info.uid != uid ||
                 memcmp(s->token, token.data, sizeof s->token) != 0))
        s = TAILQ_NEXT(s, in_table);
    return s;
}

session *session_join(session_table *table, uid_t uid, pid_t pid, span token)
{
    session *s = token.data ? find_shared(table, uid, token) : NULL;
    if (!s) {
        s = malloc(sizeof *s);
        if (!s)
            return NULL;
        *s = (session){.table = table,
                       .info = {.id = ++table->last_id, .pid = pid, .uid = uid},
                       .is_shared = token.data != NULL};
        if (s->is_shared)
            memcpy(s->token, token.data, sizeof s->token);
        TAILQ_INSERT_TAIL(&table->all, s, in_table);
    }
    s->info.connections++;
    return s;
}

eigmux_client_info *session_info(session *s)
{
    return &s->info;
}

session *session_next(session_table *table, session *s)
{
    return s ? TAILQ_NEXT(s, in_table) : TAILQ_FIRST(&table->all);
}

static int64_t *account_of(session *s, const resource *r)
{
    return r->place == PLACE_BUFFER ? &s->info.buffer_bytes : &s->info.region_bytes;
}

static void release(void *r)
{
    resource_release(r);
}

void session_leave(session *s)
{
    if (--s->info.connections > 0)
        return;
    TAILQ_REMOVE(&s->table->all, s, in_table);
    tdestroy(s->resources, release);
    free(s);
}

static int compare_handles(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int session_add(session *s, resource *r, fault *f)
{
    r->handle = s->table->epoch + ++s->table->issued;
    if (!tsearch(r, &s->resources, compare_handles))
        return FAIL(f, EIGMUX_ENOMEM, "the daemon is out of memory");
    *account_of(s, r) += (int64_t)r->size;
    return 0;
}

int session_find(session *s, place kind_wanted, int64_t handle, resource **found, fault *f)
{
    const char *name = kind_wanted == PLACE_REGION ? "region" : "device buffer";
    if (handle <= s->table->epoch || handle - s->table->epoch > s->table->issued)
        return FAIL(f, EIGMUX_ELOST,
                    "%s %" PRId64 " is not from this serving process: a restart has lost it", name,
                    handle);
    resource **node = tfind(&handle, &s->resources, compare_handles);
    if (!node || (*node)->place != kind_wanted)
        return FAIL(f, EIGMUX_EINVAL, "this client has no %s %" PRId64, name, handle);
    *found = *node;
    return 0;
}

int session_remove(session *s, place kind_wanted, int64_t handle, fault *f)
{
    resource *r;
    TRY(session_find(s, kind_wanted, handle, &r, f));
    tdelete(r, &s->resources, compare_handles);
    *account_of(s, r) -= (int64_t)r->size;
    resource_release(r);
    return 0;
}
