/* Whether a call is large enough to be solved sooner on a GPU. */
#ifndef CLIENT_LAPACK_GAIN_H
#define CLIENT_LAPACK_GAIN_H

#include "client/lapack/call.h"

typedef enum gpu_kind { GPU_HOPPER, GPU_OTHER, GPU_KINDS } gpu_kind;

gpu_kind gain_kind_of(const eigmux_device_info *gpu);
/* What does not gain on GPU_HOPPER gains on none. */
bool gain_is_likely(const call *c, gpu_kind gpu);

#endif
