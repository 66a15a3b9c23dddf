/* Quantities in a few characters. NaN, which stands for what is not known, gives a dash. */
#ifndef CLI_FIGURE_H
#define CLI_FIGURE_H

#include "client/cli/page.h"

cell figure_count(double count);     /* 99999, 100k, 1.23M */
cell figure_rate(double per_second); /* 0.5, 99.9, and then as a count */
cell figure_bytes(double bytes);     /* 0, 512K, 79.2G; powers of 1024 */
cell figure_latency(double seconds); /* 12.3 us, 1.23 s */
cell figure_age(long long seconds);  /* 59s, 3m05s, 2h03m, 4d01h */
cell figure_load(double fraction);   /* [#####     ]  52% */

#endif
