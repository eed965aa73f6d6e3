#!/usr/bin/env bash
# Runs a campaign on a `model` fabric as a Slurm job array, one shard a task, and merges the shards.
#
#   sbatch --array=1-16 --cpus-per-task=32 shards.sbatch CAMPAIGN RESULTS [FLAGS FOR RUN...]
#
# The shards go to RESULTS.shards, which all nodes must see. The task that ends last writes RESULTS.
# If a task is cut off, submit the same command again: each shard goes on where it stopped.
# Set IBCCSWEEP if the program is not on the PATH.
#
#SBATCH --job-name=ibccsweep-shards
#SBATCH --array=1-4
#SBATCH --ntasks=1
set -euo pipefail

usage='usage: sbatch --array=1-N shards.sbatch CAMPAIGN RESULTS [FLAGS FOR RUN...]'
campaign=${1:?$usage}
results=${2:?$usage}
results=${results%/}
shift 2
program=${IBCCSWEEP:-ibccsweep}
count=${SLURM_ARRAY_TASK_COUNT:?$usage}
if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != count)); then
  echo "the array must have no gaps; $usage" >&2
  exit 2
fi
if [[ -e $results ]]; then
  echo "$results exists already" >&2
  exit 2
fi
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
shards=$results.shards

# Status 1 means that a trial failed, which is a result like any other.
status=0
"$program" run "$campaign" -o "$shards/$shard-of-$count" --shard "$shard/$count" \
  --jobs "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}" "$@" || status=$?
((status <= 1)) || exit "$status"

# Each task draws the next number. mkdir is atomic even on NFS, so only one can draw the last.
tickets=$shards/.finished-$SLURM_ARRAY_JOB_ID
mkdir -p "$tickets"
for ((ticket = 1; ticket < count; ticket++)); do
  if mkdir "$tickets/$ticket" 2>/dev/null; then exit "$status"; fi
done
rm -r "$tickets"
"$program" merge "$shards"/*-of-"$count" -o "$results"
exit "$status"
