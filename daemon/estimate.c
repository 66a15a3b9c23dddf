#include "daemon/estimate.h"

#include <sys/param.h>

/* No problem costs less than its launch does. */
static const double LEAST_COST = 32.0 * 32 * 32;
/* Keeps the sums of costs within 64 bits. */
static const double MOST_COST = 1e12;
/* A job past this keeps a lane for milliseconds. */
static const int64_t LONG_COST = (int64_t)256 * 256 * 256;

/* One core does about 1e10 with OpenBLAS. This allows for the reference BLAS on a shared core. */
static const double DEFAULT_LEAST_SPEED = 5e7;
static const double SECONDS_FOR_EACH_PROBLEM = 0.01, LEAST_BYTES_A_SECOND = 1e7;

static double solve_cost(const request *r)
{
    const double n = (double)r->n;
    return MAX(n * n * n * (scalars[r->type].is_complex ? 4 : 1), LEAST_COST) *
           (double)request_members(r);
}

int64_t estimate_cost(const request *r)
{
    const double cost =
        r->method == METHOD_SOLVE ? solve_cost(r) : (double)request_extent(r, SLOT_A);
    return (int64_t)MIN(MAX(cost, LEAST_COST), MOST_COST);
}

length estimate_length(int64_t cost)
{
    return cost > LONG_COST ? LENGTH_LONG : LENGTH_SHORT;
}

double estimate_allowance_for_bytes(size_t bytes)
{
    return (double)bytes / LEAST_BYTES_A_SECOND;
}

double estimate_allowance(const request *r, double least_speed)
{
    if (r->method != METHOD_SOLVE)
        return estimate_allowance_for_bytes(request_extent(r, SLOT_A));
    return solve_cost(r) / (least_speed > 0 ? least_speed : DEFAULT_LEAST_SPEED) +
           SECONDS_FOR_EACH_PROBLEM * (double)request_members(r);
}
