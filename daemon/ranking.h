/* A priority queue whose entries lie in their owners, so it allocates nothing: a pairing heap
 * (Fredman, Sedgewick, Sleator and Tarjan, 1986). Each call takes O(log n), amortized. */
#ifndef DAEMON_RANKING_H
#define DAEMON_RANKING_H

#include <stdbool.h>
#include <stdint.h>

/* The caller sets the first two members, and leaves them alone while it is in a ranking. */
typedef struct rank {
    double key;
    uint64_t tiebreak;
    struct rank *child, *next, *previous; /* a first child's `previous` is its parent */
} rank;

/* All zeros is an empty one. */
typedef struct ranking {
    rank *least;
} ranking;

static inline bool rank_precedes(const rank *one, const rank *other)
{
    return one->key < other->key || (one->key == other->key && one->tiebreak < other->tiebreak);
}

void ranking_insert(ranking *all, rank *r);
void ranking_remove(ranking *all, rank *r);

#endif
