/* `eigmux top`. */
#ifndef CLI_TOP_H
#define CLI_TOP_H

#include "client/cli/options.h"

/* Says why if it fails. */
bool top_show(const options *o);

#endif
