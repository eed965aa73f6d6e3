#!/usr/bin/env bash
# What happens to a run's files behind its back: a full disk, an editor, input from a pipe.

# with_mounts FUNCTION: runs it where it may mount file systems.
with_mounts() {
  unshare --map-root-user --mount true || skip 'mount namespaces are not allowed here'
  unshare --map-root-user --mount bash -euo pipefail -c "
    source '$PROJECT/tests/scenarios/helpers.sh'; source '${BASH_SOURCE[0]}'; $1"
}

# stops_and_redoes SCRIPT: the second trial's script needs more room than the results have.
stops_and_redoes() {
  mkdir r && mount -t tmpfs -o size=300k tmpfs r
  campaign model.yaml 'sweep: {threshold: [1]}' 'objective: {maximize: w_v}' \
    "workloads: [{name: w, metrics: {v: 'v=(\d+)'}, command: [sh, -c, 'test {{trial}} = 1 && exec echo v=1; $1']}]"
  exits 1 run
  has err 'stopping: .*No space left on device|index.jsonl: No space left on device'
  equal "$(ibccsweep export r --format csv | grep -c ',ok,\|,failed,')" 1
  mount -o remount,size=8m r
  exits 0 run
  equal "$(sql "SELECT w_v FROM results WHERE point = 0 AND status != 'interrupted'")" 200000.0
}

output_is_cut_in_silence() { stops_and_redoes 'seq -f v=%.0f 200000; true'; }
output_is_cut_and_noticed() { stops_and_redoes 'seq -f v=%.0f 200000'; }
own_file_fills_the_disk() { stops_and_redoes 'seq -f v=%.0f 200000 >all 2>/dev/null && tail -n 1 all'; }
room_comes_back() { stops_and_redoes 'head -c 150000 /dev/zero >big; seq -f v=%.0f 200000; rm big'; }

test_a_full_disk_that_the_workload_ignores() { with_mounts output_is_cut_in_silence; }
test_a_full_disk_that_the_workload_notices() { with_mounts output_is_cut_and_noticed; }
test_a_full_disk_under_the_workloads_own_file() { with_mounts own_file_fills_the_disk; }
test_a_disk_that_is_full_only_for_a_while() { with_mounts room_comes_back; }

test_the_index_survives_removal_and_editors() {
  local damage trial
  for damage in 'rm r/index.jsonl' 'sed -i 1p r/index.jsonl' ': >r/index.jsonl' 'echo note >>r/index.jsonl'; do
    for trial in 2 4; do
      rm -rf r
      campaign model.yaml 'sweep: {threshold: [1, 2, 3]}' "$(job true)" \
        "hooks: {after_trial: [sh, -c, 'test {{trial}} != $trial || $damage']}"
      exits 0 run
      has err 'someone (changed|removed) r/index.jsonl during the run'
      equal "$(ibccsweep export r --format csv | grep -c ',ok,')" 4
    done
  done
  equal "$(tail -n 1 r/index.jsonl.displaced-*)" note
}

test_a_run_stops_if_its_directory_is_taken_away() {
  campaign model.yaml 'sweep: {threshold: [1, 2, 3]}' "$(job true)" \
    "hooks: {after_trial: [sh, -c, 'test {{trial}} != 2 || { mv r moved; mkdir -p r/trials; }']}"
  exits 1 run
  has err 'r was removed or moved during the run'
  equal "$(ibccsweep export moved --format csv | grep -c ',ok,')" 2
}

test_files_may_come_through_pipes() {
  campaign model.yaml 'sweep: {threshold: [1, 2]}' "$(job 'test -e model.yaml')"
  exits 0 ibccsweep run <(cat c.yaml) -o r
  has out '^3 of 3 trials done'
  exits 0 ibccsweep run /dev/stdin --site <(cat model.yaml) -o other < <(cat c.yaml)
  has out '^3 of 3 trials done'
  exits 0 ibccsweep doctor <(cat model.yaml)
  has out '2 switches'
}
