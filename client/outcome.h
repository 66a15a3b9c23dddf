/* What a reply says of each member of a job, once stage_unload has accepted it. These are inline
 * because the GPU takes only tens of nanoseconds for each member of a batch of small problems. */
#ifndef CLIENT_OUTCOME_H
#define CLIENT_OUTCOME_H

#include "proto/schema.h"

#include <string.h>

static inline int32_t outcome_entry(span list, int64_t member)
{
    int32_t entry = 0;
    if (list.data)
        memcpy(&entry, (const char *)list.data + (size_t)member * sizeof entry, sizeof entry);
    return entry;
}

static inline int32_t outcome_info(const outcome *result, int64_t member)
{
    return outcome_entry(result->info, member);
}

/* How many eigenvalues it has. */
static inline int64_t outcome_found(const outcome *result, const request *r, int64_t member)
{
    return r->range == 'V' ? outcome_entry(result->found, member) : request_wanted(r);
}

#endif
