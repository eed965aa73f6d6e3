#!/usr/bin/env bash
# A nightly regression under Slurm: one campaign for each module stack, held against a reference.
#
#   sbatch --begin=02:00 --mail-user=you@example.org nightly.sbatch CAMPAIGN STORE SITE...
#
# Each SITE is a site file that names one stack under launcher.modules, such as sites/openmpi.yaml.
# Results go to STORE/builds/<time>/<stack>. To accept a night as the reference for a stack:
#   cp -a STORE/builds/<time>/<stack> STORE/reference/
# The job submits itself for the next night; `scancel --name=ibccsweep-nightly` ends that.
# Slurm sends mail if it fails. On a hardware site, add --nodelist and --exclusive below, so that the
# job starts on the subnet manager's host and holds the test's hosts.
#
#SBATCH --job-name=ibccsweep-nightly
#SBATCH --dependency=singleton
#SBATCH --time=04:00:00
#SBATCH --mail-type=FAIL,TIME_LIMIT
#SBATCH --open-mode=append
#SBATCH --output=nightly.log
set -euo pipefail

program=${IBCCSWEEP:-ibccsweep}
window=${WINDOW:-1h}          # for each stack, with the restore
fail_below=${FAIL_BELOW:-95%} # of the reference's score
keep=${KEEP:-30}              # builds
again=${AGAIN-02:00}          # when to run next; empty for never

if (($# < 3)); then
  echo 'usage: sbatch nightly.sbatch CAMPAIGN STORE SITE...' >&2
  exit 2
fi

# First, so that a night that fails or is cut off is not the last one.
if [[ -n $again ]]; then
  mail=$(scontrol show job "$SLURM_JOB_ID" | grep -o 'MailUser=[^ ]*' | cut -d= -f2 || true)
  sbatch --begin="$again" ${mail:+"--mail-user=$mail"} "$0" "$@"
fi

campaign=$1
store=$2
shift 2
build=$store/builds/$(date -u +%Y%m%dT%H%M%S)-$SLURM_JOB_ID
mkdir -p "$build" "$store/reference"

failed=()
for site in "$@"; do
  stack=$(basename "${site%.*}")
  results=$build/$stack
  status=0
  "$program" run "$campaign" --site "$site" -o "$results" --yes --for "$window" || status=$?
  if [[ -e $results/index.jsonl ]]; then
    "$program" export "$results" --format junit >"$results.xml"
  fi
  if ((status == 3)); then
    echo "THE FABRIC IS NOT RESTORED; run ibccsweep restore" >&2
    exit 3
  fi
  if [[ ! -d $store/reference/$stack ]]; then
    echo "$stack has no reference yet" >&2
  elif ! "$program" compare "$store/reference/$stack" "$results" --fail-below "$fail_below" >"$results.txt"; then
    status=1
  fi
  if ((status != 0)); then failed+=("$stack"); fi
done

find "$store/builds" -mindepth 1 -maxdepth 1 -name '????????T??????-*' -print0 | sort -zV |
  head -zn "-$keep" | xargs -0 --no-run-if-empty rm -r

if ((${#failed[@]} > 0)); then
  echo "failed: ${failed[*]}; see $build" >&2
  exit 1
fi
