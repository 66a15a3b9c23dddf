/* The lane time of a user, or of one of its connections, on one device, and which of them is owed
 * the next job. Times are the caller's, in seconds. */
#ifndef DAEMON_SHARE_H
#define DAEMON_SHARE_H

#include "daemon/ranking.h"

#include <sys/queue.h>

typedef enum length { LENGTH_SHORT, LENGTH_LONG, LENGTHS } length;
/* A deferred job waits for memory, outside its connection's queue. */
typedef enum standing { STANDING_WAITING, STANDING_RUNNING, STANDING_DEFERRED, STANDINGS } standing;

typedef struct share share;

struct share {
    share *parent;
    double served, since; /* lane seconds, up to that time */
    int jobs[STANDINGS][LENGTHS];
    double unserved_since[LENGTHS];
    rank ranks[LENGTHS];
    LIST_ENTRY(share) in_listed;
    TAILQ_ENTRY(share) in_unserved[LENGTHS];

    /* Its children that have a job in hand. Connections that run none have a time that stands
     * still, and are ranked by it for each length that they wait with. The rest are listed. */
    ranking ranked[LENGTHS];
    LIST_HEAD(, share) listed;
    /* Those whose jobs of a length all wait, in the order in which that began. */
    TAILQ_HEAD(, share) unserved[LENGTHS];
    double most_served; /* of any child, when last it was counted */
    uint64_t filings;

    TAILQ_HEAD(bid_queue, bid) queues[LENGTHS]; /* a connection's waiting jobs; the scheduler's */
};

/* A connection's parent is its user, a user's is the device's root, and that has none. A share
 * with no job in hand may be dropped. */
void share_init(share *child, share *parent);
/* Adds to a count of the connection's jobs, and of its user's. */
void share_count(share *connection, standing which, length of, int change, double now);
/* The child that is owed a job of one of the `lengths`, a bit for each, or NULL. It narrows them to
 * those that the child may start. */
share *share_choose(const share *parent, unsigned *lengths, double now);

#endif
