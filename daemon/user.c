#include "daemon/user.h"

#include "daemon/host.h"

#include <stdlib.h>
#include <unistd.h>

static quota new_quota(const user_table *table, uid_t uid, limit of, size_t whole)
{
    const size_t chosen = table->chosen[of];
    return (quota){.of = of, .most = chosen ? chosen : limit_default(of, whole, uid == geteuid())};
}

static user *add(user_table *table, uid_t uid)
{
    engine *e = table->engine;
    user *u = malloc(sizeof *u + (size_t)e->pool_count * sizeof *u->stakes);
    if (!u)
        return NULL;
    u->uid = uid;
    closer_init(&u->closer);
    const size_t host = host_budget();
    for (size_t i = 0; i < COUNT_OF(u->quotas); i++)
        u->quotas[i] = new_quota(table, uid, (limit)i, host);
    for (int i = 0; i < e->pool_count; i++) {
        share_init(&u->stakes[i].share, &e->pools[i].scheduler.root);
        u->stakes[i].buffers = new_quota(table, uid, LIMIT_DEVICE, e->pools[i].device.total_bytes);
    }
    SLIST_INSERT_HEAD(&table->all, u, in_table);
    return u;
}

user *user_find(user_table *table, uid_t uid)
{
    user *u = SLIST_FIRST(&table->all);
    while (u && u->uid != uid)
        u = SLIST_NEXT(u, in_table);
    return u ? u : add(table, uid);
}

share *user_new_shares(const user_table *table, user *u)
{
    share *shares = calloc((size_t)table->engine->pool_count, sizeof *shares);
    for (int i = 0; shares && i < table->engine->pool_count; i++)
        share_init(&shares[i], &u->stakes[i].share);
    return shares;
}

int user_check_descriptors(const user *u, fault *f)
{
    quota held = u->quotas[LIMIT_DESCRIPTORS];
    held.used += (size_t)u->closer.open;
    return quota_check(&held, 0, f);
}
