#include "daemon/ranking.h"

#include <stddef.h>

static rank *meld(rank *one, rank *other)
{
    if (!one || !other)
        return one ? one : other;
    if (rank_precedes(other, one))
        return meld(other, one);
    other->previous = one;
    other->next = one->child;
    if (one->child)
        one->child->previous = other;
    one->child = other;
    return one;
}

/* In pairs from the left, and then those from the right. */
static rank *meld_siblings(rank *first)
{
    rank *pairs = NULL, *whole = NULL;
    while (first) {
        rank *second = first->next, *rest = second ? second->next : NULL;
        rank *pair = meld(first, second);
        pair->next = pairs;
        pairs = pair;
        first = rest;
    }
    for (rank *rest; pairs; pairs = rest) {
        rest = pairs->next;
        whole = meld(whole, pairs);
    }
    return whole;
}

void ranking_insert(ranking *all, rank *r)
{
    r->child = NULL;
    all->least = meld(all->least, r);
}

void ranking_remove(ranking *all, rank *r)
{
    if (r == all->least) {
        all->least = NULL;
    } else {
        *(r->previous->child == r ? &r->previous->child : &r->previous->next) = r->next;
        if (r->next)
            r->next->previous = r->previous;
    }
    all->least = meld(all->least, meld_siblings(r->child));
}
