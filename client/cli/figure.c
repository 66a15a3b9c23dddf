#include "client/cli/figure.h"

#include <math.h>

/* Three digits, and the unit that they need. The list ends in NULL. */
static cell scaled(double value, double step, const char *const *units)
{
    if (isnan(value))
        return cell_of("-");
    for (; value >= 999.5 && units[1]; units++)
        value /= step;
    return cell_of("%.*f%s",
                   value == 0 || value >= 99.95 ? 0
                   : value >= 9.995             ? 1
                                                : 2,
                   value, *units);
}

cell figure_count(double count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", NULL};
    return count < 99999.5 ? cell_of("%.0f", count) : scaled(count, 1000, units);
}

cell figure_rate(double per_second)
{
    return per_second > 0 && per_second < 99.95 ? cell_of("%.1f", per_second)
                                                : figure_count(per_second);
}

cell figure_bytes(double bytes)
{
    static const char *const units[] = {"", "K", "M", "G", "T", NULL};
    return bytes < 1000 ? figure_count(bytes) : scaled(bytes, 1024, units);
}

cell figure_latency(double seconds)
{
    static const char *const units[] = {" us", " ms", " s", NULL};
    return scaled(seconds * 1e6, 1000, units);
}

cell figure_age(long long seconds)
{
    long long minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 24)
        return cell_of("%lldd%02lldh", hours / 24, hours % 24);
    if (hours > 0)
        return cell_of("%lldh%02lldm", hours, minutes % 60);
    return minutes > 0 ? cell_of("%lldm%02llds", minutes, seconds % 60) : cell_of("%llds", seconds);
}

cell figure_load(double fraction)
{
    if (isnan(fraction))
        return cell_of("-");
    fraction = fmin(fraction, 1);
    return cell_of("[%-10.*s] %3.0f%%", (int)lround(fraction * 10), "##########", fraction * 100);
}
