/* What the environment says of the batch job and the MPI launch that this process belongs to. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include <stdbool.h>
#include <stdint.h>

/* A hash that differs between batch jobs, and with CUDA_VISIBLE_DEVICES. */
uint64_t batch_job_key(void);

/* Whether srun or mpirun started this process. */
bool batch_is_rank(void);
/* A hash that the ranks of one launch share if they see the same GPUs and name the same backend. */
uint64_t batch_launch_key(const char *backend);

#endif
