#!/usr/bin/env bash
# What users stored with a release must open whole in every later one. Each folder of tests/releases
# was written by that release in /srv/study, and is never edited.
export fabric=two-switch.topo

# Later releases may add columns.
has_every_cell_of() {
  ibccsweep export results --format json | /usr/bin/python3 -c '
import json, sys
then, now = json.load(open(sys.argv[1])), json.load(sys.stdin)
assert len(now) >= len(then) > 0
for old, new in zip(then, now):
    assert old.items() <= new.items(), (old, new)' "$1"
}

test_results_open_and_take_no_figures_of_another_model() {
  local release format
  for release in "$PROJECT"/tests/releases/*; do
    cp -r "$release" .
    pushd "${release##*/}" >/dev/null || return
    has_every_cell_of export.json
    for format in csv junit jedule; do exits 0 ibccsweep export results --format $format; done
    exits 0 ibccsweep show results 0
    exits 0 ibccsweep report results
    exits 0 ibccsweep best results --base base.conf --conf tuned.conf
    ibccsweep best results --snippet | diff snippet.conf -
    has tuned.qos_policy.conf 'default : 0'

    exits 0 ibccsweep run campaign.yaml -o results
    has err 'nothing is left to run'
    exits 0 ibccsweep reparse results campaign.yaml

    # Their flows were simulated by the first model, whose figures must not be mixed with today's.
    exits 0 ibccsweep run campaign.yaml -o today
    exits 2 ibccsweep merge results today -o both
    has err 'results was simulated by version 1 of the model, and today by version'
    exits 0 ibccsweep compare results today
    has err "a difference may be the model's"
    sed -i 's/^repeats: 2/repeats: 3/' campaign.yaml
    exits 2 ibccsweep run campaign.yaml -o results --extend
    has err 'simulated by version 1 of the model.*another directory'
    has_every_cell_of export.json
    popd >/dev/null || return
  done
}

test_a_pending_restore_is_finished() {
  local journal
  commands_site
  scramble
  fabric_state >ports.before
  cp etc/real.conf config.before
  mkdir -p "$IBCCSWEEP_EMULATED/state"
  for journal in "$PROJECT"/tests/releases/*/*.journal; do
    console reset s1
    ibccconfig CACongestionSetting 4 0 0xffff 9 9 9 9
    echo 'sm_priority 1' | tee etc/real.conf >etc/new.conf
    sed "s|/srv/study|$PWD|" "$journal" >"$IBCCSWEEP_EMULATED/state/${journal##*/}"
    exits 0 ibccsweep restore
    fabric_state | diff ports.before -
    cmp config.before etc/real.conf
    absent etc/new.conf
  done
}

test_a_dcqcn_run_opens() {
  cp -r "$PROJECT/tests/releases/1.1.0/dcqcn" .
  cd dcqcn || return
  has_every_cell_of export.json
  exits 0 ibccsweep run campaign.yaml -o results
  has err 'nothing is left to run'
  exits 0 ibccsweep best results --conf tuned.conf --force
  diff policy.conf tuned.congestion_control_policy.conf
}

test_a_stored_deploy_is_rolled_back() {
  local stored=$PROJECT/tests/releases/1.1.0/deploy state
  commands_site
  scramble
  fabric_state >ports.before
  cp etc/real.conf config.before
  # A deploy of our own makes the folder, whose name depends on the path of the config.
  exits 0 ibccsweep deploy "$stored/tuned.conf" --site site.yaml --yes
  state=$(echo "$IBCCSWEEP_EMULATED"/state/deploys/*)
  sed "s|/srv/study|$PWD|g" "$stored/1.rollback" >"$state/1.rollback"
  cp "$stored/history.jsonl" "$state"
  exits 0 ibccsweep rollback site.yaml --yes
  fabric_state | diff ports.before -
  cmp config.before etc/real.conf
  exits 0 ibccsweep rollback site.yaml --history
  has out 'deploy +/srv/study/tuned.conf'
}

