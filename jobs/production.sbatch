#!/bin/bash
# Runs one case to its end, over as many time limits as that takes.
#
#   sbatch production.sbatch CASE.yaml [LBM-SOLVE OPTION]...
#
# ---- Site settings -------------------------------------------------------------------------------
##SBATCH --account=PROJECT
##SBATCH --partition=gpu
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=24:00:00
# The seconds before the limit at which to stop. They must be enough to write a checkpoint.
#SBATCH --signal=B:USR2@600
#SBATCH --job-name=lbm-solve
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue

# module load gcc openmpi hdf5 cuda
: "${LBM_SOLVE:=lbm-solve}"
: "${LBM_DEVICE:=gpu}"
: "${LBM_LAUNCH:=srun --mpi=pmix --cpus-per-task=${SLURM_CPUS_PER_TASK:-1} --kill-on-bad-exit=0 --wait=60}"
: "${LBM_MOST_REQUEUES:=100}"
# --------------------------------------------------------------------------------------------------

if (($# == 0)) || [[ -z ${SLURM_JOB_ID:-} ]]; then
  echo "Usage: sbatch production.sbatch CASE.yaml [LBM-SOLVE OPTION]..." >&2
  exit 2
fi
requeues=${SLURM_RESTART_COUNT:-0}
echo "Job $SLURM_JOB_ID, part $((requeues + 1)), $(date)"

# Otherwise mpirun would load PoCL, which takes USR1 for itself.
export HWLOC_COMPONENTS=${HWLOC_COMPONENTS:--opencl}

# Where the run has no checkpoint yet, --restart begins it, from step 0 or from a --restart-from.
# So every part runs the same command.
read -ra launch <<<"$LBM_LAUNCH"
"${launch[@]}" "$LBM_SOLVE" "$@" --device "$LBM_DEVICE" --restart &
launcher=$!

# USR1 is the one signal that every launcher passes on to the ranks: MPICH's mpirun dies of USR2, and
# after TERM a launcher kills them before their checkpoint is written.
trap 'interrupted=1; kill -USR1 "$launcher" 2>/dev/null' USR1 USR2 TERM
interrupted=1
while ((interrupted)); do
  interrupted=0
  wait "$launcher"
  status=$?
done

# 75 means stopped early with a checkpoint. A job that was cancelled or preempted is no longer
# running, and is not ours to requeue.
job=$SLURM_JOB_ID
if [[ -n ${SLURM_ARRAY_JOB_ID:-} ]]; then job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID; fi
if ((status != 75)) || [[ $(squeue --noheader --jobs="$job" --format=%T) != RUNNING ]]; then
  exit "$status"
fi

if ((requeues >= LBM_MOST_REQUEUES)); then
  echo "Not requeued: LBM_MOST_REQUEUES is $LBM_MOST_REQUEUES. Submit it again to go on." >&2
elif scontrol requeue "$job"; then
  echo "Requeued."
else
  echo "SLURM would not requeue the job. Submit it again to go on." >&2
fi
exit "$status"
