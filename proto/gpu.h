/* What the machine has, as the daemon and `eigmux doctor` must both see it. */
#ifndef PROTO_GPU_H
#define PROTO_GPU_H

#include <stdbool.h>

/* Whether the machine has an NVIDIA GPU, usable or not. */
bool gpu_is_present(void);

#endif
