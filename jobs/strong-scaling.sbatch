#!/bin/bash
# Strong scaling: the ranks share one grid. Times 1, 2, 4, ... and all of the job's ranks.
#
#   sbatch --nodes=8 strong-scaling.sbatch [LBM-BENCH OPTION]...
#
# ---- Site settings -------------------------------------------------------------------------------
##SBATCH --account=PROJECT
##SBATCH --partition=gpu
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --exclusive
#SBATCH --time=00:30:00
#SBATCH --job-name=strong-scaling
#SBATCH --output=%x-%j.log

# module load gcc openmpi hdf5 cuda
: "${LBM_BENCH:=lbm-bench}"
: "${LBM_DEVICE:=gpu}"
: "${LBM_LAUNCH:=srun --mpi=pmix --cpus-per-task=${SLURM_CPUS_PER_TASK:-1}}"
: "${LBM_SIZE:=512}" # Cells per side of the whole grid, which should fit on one GPU.
# --------------------------------------------------------------------------------------------------

results=strong-scaling-${SLURM_JOB_ID:?submit this script with sbatch}
if [[ " $*" != *" --case"* && " $*" != *" --size"* ]]; then set -- --size "$LBM_SIZE" "$@"; fi
read -ra launch <<<"$LBM_LAUNCH"
"${launch[@]}" "$LBM_BENCH" scaling strong "$@" --device "$LBM_DEVICE" \
  --json "$results.json" --plot "$results.svg"
