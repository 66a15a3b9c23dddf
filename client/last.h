/* What each thread can ask about its last call. */
#ifndef CLIENT_LAST_H
#define CLIENT_LAST_H

#include "proto/fault.h"

/* Returns `code`, having kept the fault if that is not 0. Every public function ends with it. */
int last_keep(int code, const fault *f);
void last_keep_route(const char *route);

#endif
