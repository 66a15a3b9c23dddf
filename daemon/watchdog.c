#include "daemon/watchdog.h"

#include <sys/param.h>

/* Finds the posts that are at the same work as at the last tick. Returns how many are at any. */
static int observe(watchdog *w, const ledger *l, int posts, bool *lasting, double *largest)
{
    int count = 0;
    for (int i = 0; i < posts; i++) {
        const uint64_t turn = l->posts[i].turn;
        const double allowance = l->posts[i].allowance;
        lasting[i] = turn % 2 == 1 && turn == w->watches[i].turn;
        if (lasting[i])
            *largest = MAX(*largest, allowance);
        else
            w->watches[i] = (struct watch){.turn = turn};
        count += turn % 2 == 1;
    }
    return count;
}

/* A job may be waiting for a larger one to leave the device, so only the largest use up their
 * allowance, and at the rate at which they share the device with the rest. */
static int find_hung(watchdog *w, const ledger *l, double seconds)
{
    bool lasting[LEDGER_POSTS];
    double largest = 0;
    const int posts = MIN(l->post_count, (int)LEDGER_POSTS);
    const int sharers = observe(w, l, posts, lasting, &largest);
    for (int i = 0; i < posts; i++) {
        struct watch *each = &w->watches[i];
        if (!lasting[i] || l->posts[i].allowance < largest)
            continue;
        if (each->used < largest)
            each->used += seconds / MAX(sharers, 1);
        else if ((each->overdue += seconds) >= w->patience)
            return i;
    }
    return -1;
}

finding watchdog_tick(watchdog *w, ledger *l, double seconds)
{
    const uint64_t heartbeat = l->heartbeat;
    w->silence = heartbeat == w->heartbeat ? w->silence + seconds : 0;
    w->heartbeat = heartbeat;
    if (w->silence >= w->patience)
        return FINDING_FROZEN;
    /* The jobs of a process that stands still are not to blame. */
    const int hung = w->silence > w->patience / 2 ? -1 : find_hung(w, l, seconds);
    if (hung < 0)
        return FINDING_NONE;
    l->accused = hung + 1;
    return FINDING_HUNG;
}
