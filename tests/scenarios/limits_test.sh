#!/usr/bin/env bash
# Input that is too large for memory or time gives a result or a refusal, under a cap of 1 GB.

capped() (ulimit -v 1000000 && exec "$@")

test_a_workloads_output_may_be_larger_than_memory() {
  campaign model.yaml 'baselines: []' 'workloads:' \
    "- {name: w, command: [sh, -c, 'echo rate 42; yes | head -c 700000000'], metrics: {rate: 'rate (\d+)'}}"
  exits 0 capped ibccsweep run c.yaml -o r
  equal "$(sql 'SELECT w_rate FROM results')" 42.0
  exits 0 capped ibccsweep report r
  rm -r r

  campaign model.yaml 'baselines: []' "$(job 'yes | head -c 70000000' 'parser: osu')"
  exits 1 capped ibccsweep run c.yaml -o r
  has err 'has 66 MiB, and a parser takes 64 MiB'
}

test_a_failure_is_explained_after_much_output() {
  campaign model.yaml 'baselines: []' "$(job 'yes | head -c 700000000 >&2; echo out of luck >&2; exit 3')"
  exits 1 capped ibccsweep run c.yaml -o r
  has err 'status 3: out of luck'
}

slow_pattern() {
  campaign model.yaml 'baselines: []' \
    "$(job 'yes 1 | head -n 900000 | tr -cd 1; touch printed' "metrics: {x: '(\d)(?:.*done)?'}")"
}

test_a_pattern_that_would_take_hours_fails_its_trial() {
  slow_pattern
  exits 1 run
  has err 'x: its pattern takes over 3s'
}

test_a_signal_ends_the_search_for_a_metric() {
  slow_pattern
  start_run
  eventually test -f printed
  sleep 0.3
  kill -TERM "${runner:?}"
  runner_exits 143
  equal "$(sql 'SELECT status FROM trials')" interrupted
}

test_many_long_axes_are_refused_before_they_fill_memory() {
  campaign model.yaml 'sweep:'
  for axis in {1..60}; do echo "  var_a$axis: {from: 1, to: 1000000}"; done >>c.yaml
  exits 2 capped ibccsweep plan c.yaml
  has err 'c.yaml:8.*over 5,000,000 values'
}

test_the_model_states_its_memory_and_refuses_what_does_not_fit() {
  local site='{fabric: {kind: model, topology: {fat_tree: {radix: 36}}, routes: minhop}}'
  campaign "$site" 'workloads: [{name: w, pattern: all-to-all, qps: 1000, hosts: "h[1-648]"}]'
  exits 2 capped ibccsweep run c.yaml -o r
  has err 'needs about [0-9.]+ GB of memory .* 419,256,000 queue pairs, and the limit here is 1.0 GB'
  exits 0 capped ibccsweep plan c.yaml
  has out 'memory +about [0-9,]{7} MB'

  campaign "${site/36/64}" 'workloads: [{name: w, pattern: all-to-all, hosts: "h[1-2000]"}]'
  exits 2 capped ibccsweep run c.yaml -o r
  has err 'needs about [0-9.]+ GB of memory for these [34],[0-9,]+ flows'
}

test_until_follows_a_wall_clock_that_is_set_forward() {
  echo +0 >offset
  campaign model.yaml 'baselines: []' "$(job 'echo +3h >next; mv next offset; exec sleep 250')"
  exits 0 faketime -m -f +0 env -u FAKETIME FAKETIME_TIMESTAMP_FILE="$PWD/offset" FAKETIME_NO_CACHE=1 \
    FAKETIME_DONT_FAKE_MONOTONIC=1 ibccsweep run c.yaml -o r --until "$(date -d '2 hours' '+%F %R')"
  has err 'stopping, to have the fabric back within the window'
  equal "$(sql 'SELECT status FROM trials')" interrupted
}

test_a_grid_of_too_many_points_is_refused() {
  campaign model.yaml 'sweep: {marking_rate: {from: 0, to: 65535}, ccti_timer: {from: 1, to: 200}}' "$(job true)"
  exits 2 capped ibccsweep run c.yaml -o r
  has err '13,107,200 points'
}
