#include "daemon/share.h"

#include <math.h>
#include <stddef.h>
#include <sys/param.h>

/* The lane time that a user is still owed after a moment with no job waiting. Connections get
 * none, since a stream of new ones would starve the old. */
static const double USER_CREDIT_SECONDS = 0.05;
/* One that spends its time on short jobs might never be the least served when a lane for a long
 * one comes free, and the reverse. So after this long with none running, it goes first. */
static const double NEGLECT_SECONDS = 1;

enum { ANY_LENGTH = (1 << LENGTHS) - 1 };

void share_init(share *child, share *parent)
{
    *child = (share){.parent = parent};
    for (int i = 0; i < LENGTHS; i++) {
        TAILQ_INIT(&child->queues[i]);
        TAILQ_INIT(&child->unserved[i]);
    }
}

static int count(const share *h, standing which)
{
    return h->jobs[which][LENGTH_SHORT] + h->jobs[which][LENGTH_LONG];
}

static double served(const share *h, double now)
{
    return h->served + count(h, STANDING_RUNNING) * (now - h->since);
}

static bool is_user(const share *h)
{
    return !h->parent->parent;
}

static bool is_listed(const share *h)
{
    return count(h, STANDING_RUNNING) > 0 || (is_user(h) && count(h, STANDING_WAITING) > 0);
}

static bool may_start(const share *h, int of)
{
    return h->jobs[STANDING_WAITING][of] > 0 && h->jobs[STANDING_DEFERRED][of] == 0;
}

static bool is_unserved(const share *h, length of)
{
    return may_start(h, (int)of) && h->jobs[STANDING_RUNNING][of] == 0;
}

static void unfile(share *h)
{
    if (is_listed(h))
        LIST_REMOVE(h, in_listed);
    for (int i = 0; !is_listed(h) && i < LENGTHS; i++)
        if (may_start(h, i))
            ranking_remove(&h->parent->ranked[i], &h->ranks[i]);
}

static void file(share *h)
{
    h->parent->most_served = MAX(h->parent->most_served, h->served);
    if (is_listed(h))
        LIST_INSERT_HEAD(&h->parent->listed, h, in_listed);
    for (int i = 0; !is_listed(h) && i < LENGTHS; i++) {
        if (may_start(h, i)) {
            h->ranks[i] = (rank){.key = h->served, .tiebreak = h->parent->filings++};
            ranking_insert(&h->parent->ranked[i], &h->ranks[i]);
        }
    }
}

static share *least_ranked(const share *parent, unsigned lengths)
{
    share *best = NULL;
    const rank *least = NULL;
    for (int i = 0; i < LENGTHS; i++) {
        rank *r = lengths >> i & 1 ? parent->ranked[i].least : NULL;
        if (r && (!least || rank_precedes(r, least))) {
            least = r;
            best = (share *)((char *)(r - i) - offsetof(share, ranks));
        }
    }
    return best;
}

/* A share that begins to wait has had all that it asked for, so it is owed nothing: it joins the
 * least served of those that wait, or where none does, the most served of all. */
static double level_to_join(const share *h, double now)
{
    const share *other = least_ranked(h->parent, ANY_LENGTH);
    double least = other ? other->served : INFINITY, most = h->parent->most_served;
    for (other = LIST_FIRST(&h->parent->listed); other; other = LIST_NEXT(other, in_listed)) {
        const double time = served(other, now);
        most = MAX(most, time);
        if (count(other, STANDING_WAITING) > 0)
            least = MIN(least, time);
    }
    return MIN(least, most) - (is_user(h) ? USER_CREDIT_SECONDS : 0);
}

void share_count(share *connection, standing which, length of, int change, double now)
{
    for (share *h = connection; h->parent; h = h->parent) {
        const bool was_unserved = is_unserved(h, of);
        unfile(h);
        h->served = served(h, now);
        h->since = now;
        if (which == STANDING_WAITING && count(h, which) == 0)
            h->served = fmax(h->served, level_to_join(h, now));
        h->jobs[which][of] += change;
        file(h);
        if (was_unserved && !is_unserved(h, of)) {
            TAILQ_REMOVE(&h->parent->unserved[of], h, in_unserved[of]);
        } else if (!was_unserved && is_unserved(h, of)) {
            TAILQ_INSERT_TAIL(&h->parent->unserved[of], h, in_unserved[of]);
            h->unserved_since[of] = now;
        }
    }
}

static unsigned startable(const share *h, unsigned lengths)
{
    for (int i = 0; i < LENGTHS; i++)
        if (!may_start(h, i))
            lengths &= ~(1U << i);
    return lengths;
}

static share *most_neglected(const share *parent, unsigned *lengths, double now)
{
    const unsigned allowed = *lengths;
    share *found = NULL;
    double earliest = now - NEGLECT_SECONDS;
    for (int i = 0; i < LENGTHS; i++) {
        share *h = allowed >> i & 1 ? TAILQ_FIRST(&parent->unserved[i]) : NULL;
        if (h && h->unserved_since[i] < earliest) {
            found = h;
            earliest = h->unserved_since[i];
            *lengths = 1U << i;
        }
    }
    return found;
}

static share *least_served(const share *parent, unsigned lengths, double now)
{
    share *best = least_ranked(parent, lengths);
    double least = best ? best->served : INFINITY;
    for (share *h = LIST_FIRST(&parent->listed); h; h = LIST_NEXT(h, in_listed)) {
        const double time = served(h, now);
        if (startable(h, lengths) &&
            (!best || time < least ||
             (time == least && count(h, STANDING_RUNNING) < count(best, STANDING_RUNNING)))) {
            best = h;
            least = time;
        }
    }
    return best;
}

share *share_choose(const share *parent, unsigned *lengths, double now)
{
    share *chosen = most_neglected(parent, lengths, now);
    if (!chosen)
        chosen = least_served(parent, *lengths, now);
    if (chosen)
        *lengths = startable(chosen, *lengths);
    return chosen;
}
