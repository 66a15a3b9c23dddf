#include "client/cli/batch.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Slurm, PBS, LSF, Grid Engine and Flux */
static const char *const job_variables[] = {
    "SLURM_JOB_ID", "PBS_JOBID",   "LSB_JOBID",   "LSB_JOBINDEX",
    "JOB_ID",       "SGE_TASK_ID", "FLUX_JOB_ID", "CUDA_VISIBLE_DEVICES",
};

/* FNV-1a. The end of the text counts too, so an empty text differs from none. */
static uint64_t mix(uint64_t hash, const char *text)
{
    for (size_t k = 0, size = text ? strlen(text) + 1 : 0; k < size; k++)
        hash = (hash ^ (unsigned char)text[k]) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t mix_variable(uint64_t hash, const char *name)
{
    return mix(mix(hash, name), getenv(name));
}

uint64_t batch_job_key(void)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t k = 0; k < sizeof job_variables / sizeof *job_variables; k++)
        hash = mix_variable(hash, job_variables[k]);
    return hash;
}

bool batch_is_rank(void)
{
    return getenv("SLURM_STEP_ID") || getenv("PMIX_NAMESPACE") || getenv("PMI_RANK");
}

/* Where a cgroup gives each rank a GPU of its own, all of them call it number 0. */
static uint64_t mix_permitted_gpus(uint64_t hash)
{
    glob_t files = {0};
    glob("/dev/nvidia[0-9]*", 0, NULL, &files);
    for (size_t k = 0; k < files.gl_pathc; k++)
        if (access(files.gl_pathv[k], R_OK) == 0)
            hash = mix(hash, files.gl_pathv[k]);
    globfree(&files);
    return hash;
}

/* MPICH's launcher gives a launch no name, but it is the parent of a node's ranks. */
uint64_t batch_launch_key(const char *backend)
{
    uint64_t hash = mix_variable(mix_variable(batch_job_key(), "SLURM_STEP_ID"), "PMIX_NAMESPACE");
    char parent[24] = "";
    if (getenv("PMI_RANK"))
        snprintf(parent, sizeof parent, "%d", (int)getppid());
    return mix_permitted_gpus(mix(mix(hash, parent), backend));
}
