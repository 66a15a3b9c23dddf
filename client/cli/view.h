/* What one frame of `eigmux top` shows. */
#ifndef CLI_VIEW_H
#define CLI_VIEW_H

#include "client/cli/page.h"
#include "client/cli/snapshot.h"

/* Rates are for the time between the two, and are unknown if `before` is zeroed or of another
 * serving process. `warning`, unless empty, says why `now` is out of date. */
void view_draw(page *p, const snapshot *before, const snapshot *now, const char *warning);

#endif
