#!/bin/sh
#SBATCH --job-name=kpoints
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=16
#SBATCH --gres=gpu:1
#SBATCH --time=5

# The ranks on each node share one daemon, on the GPUs that Slurm gave the job there. It ends with
# the last of them. `--backend cuda` fails the job if it has no usable GPU.
srun --mpi=pmix --kill-on-bad-exit eigmux run --backend "${BACKEND:-cuda}" -- ./kpoints "$@"
