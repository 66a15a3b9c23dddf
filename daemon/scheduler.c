#include "daemon/scheduler.h"

#include <math.h>
#include <stddef.h>
#include <sys/param.h>

/* One lane in so many, and at least one of several, is kept for short jobs. */
enum { SHORT_LANE_IN = 8 };

void scheduler_init(scheduler *s, int lanes)
{
    *s = (scheduler){.lanes = lanes,
                     .long_lanes = MAX(lanes - howmany(lanes, SHORT_LANE_IN), 1),
                     .others_turn = -INFINITY};
    share_init(&s->root, NULL);
    TAILQ_INIT(&s->next_claimants);
}

static int running(const scheduler *s)
{
    return s->running[LENGTH_SHORT] + s->running[LENGTH_LONG];
}

double scheduler_busy(const scheduler *s, double now)
{
    return s->busy + (running(s) > 0 ? now - s->busy_since : 0);
}

static void count_running(scheduler *s, const bid *b, int change, double now)
{
    s->busy = scheduler_busy(s, now);
    s->busy_since = now;
    s->running[b->length] += change;
    share_count(b->share, STANDING_RUNNING, b->length, change, now);
}

static void set_deferred(bid *b, bool deferred, double now)
{
    if (b->deferred != deferred)
        share_count(b->share, STANDING_DEFERRED, b->length, deferred ? 1 : -1, now);
    b->deferred = deferred;
}

static void set_queued(scheduler *s, bid *b, bool queued, double now)
{
    b->queued = queued;
    s->queued += queued ? 1 : -1;
    if (b == s->claimant)
        return;
    const bool claims = b->alone || b->deferred;
    struct bid_queue *queue = claims ? &s->next_claimants : &b->share->queues[b->length];
    if (queued)
        TAILQ_INSERT_TAIL(queue, b, in_queue);
    else
        TAILQ_REMOVE(queue, b, in_queue);
    if (!claims)
        share_count(b->share, STANDING_WAITING, b->length, queued ? 1 : -1, now);
}

void scheduler_submit(scheduler *s, bid *b, double now)
{
    b->arrival = ++s->serial;
    s->backlog += b->cost;
    set_queued(s, b, true, now);
}

static void forget(scheduler *s, bid *b, double now)
{
    set_deferred(b, false, now);
    s->backlog -= b->cost;
    if (b == s->claimant)
        s->claimant = NULL;
}

void scheduler_withdraw(scheduler *s, bid *b, double now)
{
    set_queued(s, b, false, now);
    forget(s, b, now);
}

static bool has_lane_for(const scheduler *s, length of)
{
    return of == LENGTH_SHORT || s->running[LENGTH_LONG] < s->long_lanes;
}

static bool claimant_may_start(const scheduler *s)
{
    const bid *b = s->claimant;
    if (!b || !b->queued)
        return false;
    return b->alone ? running(s) == 0
                    : b->ends_seen != s->ends[b->length] && has_lane_for(s, b->length);
}

/* Short jobs make way last, so that they pause only for each other. */
static bool must_make_way(const scheduler *s, length of)
{
    const bid *b = s->claimant;
    if (!b || s->elders > 0)
        return false;
    const int own = !b->queued && b->length == LENGTH_LONG;
    return of == LENGTH_LONG || s->running[LENGTH_LONG] == own;
}

static bid *fairest(const scheduler *s, double now)
{
    unsigned allowed = 0;
    for (int i = 0; i < LENGTHS; i++)
        allowed |= (unsigned)(has_lane_for(s, (length)i) && !must_make_way(s, (length)i)) << i;
    const share *user = share_choose(&s->root, &allowed, now);
    if (!user)
        return NULL;
    const share *connection = share_choose(user, &allowed, now);
    bid *oldest = NULL;
    for (int i = 0; i < LENGTHS; i++) {
        bid *first = allowed >> i & 1 ? TAILQ_FIRST(&connection->queues[i]) : NULL;
        if (first && (!oldest || first->arrival < oldest->arrival))
            oldest = first;
    }
    return oldest;
}

static bid *choose(scheduler *s, double now)
{
    bid *next = TAILQ_FIRST(&s->next_claimants);
    if (next && !s->claimant && (now > s->others_turn || !fairest(s, now))) {
        TAILQ_REMOVE(&s->next_claimants, next, in_queue);
        s->claimant = next;
        s->claimed = s->serial;
        s->elders = running(s);
    }
    return claimant_may_start(s) ? s->claimant : fairest(s, now);
}

bid *scheduler_next(scheduler *s, double now)
{
    bid *b = s->queued > 0 && running(s) < s->lanes ? choose(s, now) : NULL;
    if (!b)
        return NULL;
    count_running(s, b, 1, now);
    set_queued(s, b, false, now);
    b->start = ++s->serial;
    b->ends_seen = s->ends[b->length];
    return b;
}

void scheduler_admit(scheduler *s, bid *b, double now)
{
    set_deferred(b, false, now);
    if (b == s->claimant && !b->alone)
        s->claimant = NULL;
}

static void leave_lane(scheduler *s, const bid *b, double now)
{
    count_running(s, b, -1, now);
    s->elders -= b->start <= s->claimed;
    for (int i = 0; running(s) == 0 && i < LENGTHS; i++)
        s->ends[i]++;
}

void scheduler_defer(scheduler *s, bid *b, double now)
{
    set_deferred(b, true, now);
    leave_lane(s, b, now);
    set_queued(s, b, true, now);
}

void scheduler_finish(scheduler *s, bid *b, double now)
{
    leave_lane(s, b, now);
    forget(s, b, now);
    s->ends[LENGTH_SHORT]++;
    s->ends[LENGTH_LONG] += b->length == LENGTH_LONG;
    if (b->alone && b->length == LENGTH_LONG)
        s->others_turn = now;
}

bool scheduler_is_lighter(const scheduler *one, const scheduler *other)
{
    return (double)one->backlog * other->lanes < (double)other->backlog * one->lanes;
}
