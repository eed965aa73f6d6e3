#!/usr/bin/env bash
# A window that closes is never a verdict. Each call here has a window of an hour, and gets through
# one trial, so that every boundary between two trials of every stage sees a stop.
export fabric=two-switch.topo

# After such a trial, the next one does not fit. After one of a day, the window is over.
export SECONDS_PER_TRIAL=2400

for_one_trial() {
  LD_PRELOAD="$(dirname "$(command -v ibccsweep)")/libclosing_window.so:$LD_PRELOAD" ibccsweep "$@" --for 1h
}

count_trials() { cat /dev/null r/index.jsonl r/*/index.jsonl 2>/dev/null | grep -c '"status":"ok"' || true; }

# tune_trial_by_trial ARGUMENT...: the answer must be that of an unbroken tuning, and no other before.
tune_trial_by_trial() {
  local calls trials
  exits 0 ibccsweep tune "$@" -o r
  trials=$(count_trials)
  mv r unbroken
  for ((calls = 1; ; ++calls)); do
    exits 0 for_one_trial tune "$@" -o r
    if grep -q '"finished": true' r/tune.json; then break; fi
    (($(count_trials) <= calls + 5)) || fail "call $calls got too far" # A stage's first trial always fits.
    has out 'the time was up'
    absent r/tuned.conf
  done
  ((2 * calls >= trials)) || fail "only $calls calls"
  equal "$(count_trials)" "$trials"
  diff unbroken/tune.json r/tune.json
  diff unbroken/tuned.conf r/tuned.conf
}

test_tune_past_the_end_of_its_window() { SECONDS_PER_TRIAL=86400 tune_trial_by_trial two-switch.topo --budget 10 --tolerate 95%; }

test_tune_on_a_site() {
  commands_site
  scramble
  fabric_state >ports.before
  tune_trial_by_trial site.yaml --budget 10 --traffic "$PROJECT/configs/checkpoint-traffic.yaml" --storage h5 --hosts 'h[1-7]' --yes
  has r/tune.json '"recommendation": "deploy"'
  fabric_state | diff ports.before -
}

run_trial_by_trial() {
  local calls
  campaign model.yaml 'sweep: {threshold: [3, 9, 15]}' "$(job true)" 'objective: {maximize: threshold}' \
    'search: {confirm: {leaders: 2, repeats: 2}}'
  exits 0 run
  mv r unbroken
  for ((calls = 1; calls < $(grep -c '"trial":' unbroken/index.jsonl); ++calls)); do
    exits 0 for_one_trial run c.yaml -o r
    has err 'run the same command to go on'
    equal "$(count_trials)" $calls
    ibccsweep status r --json >state.json || true
    has state.json '"state": "stopped"'
  done
  exits 0 for_one_trial run c.yaml -o r
  has <(ibccsweep status r --json) '"state": "finished"'
  diff <(ibccsweep best unbroken --snippet) <(ibccsweep best r --snippet)
}

test_run() { run_trial_by_trial; }
test_run_past_the_end_of_its_window() { SECONDS_PER_TRIAL=86400 run_trial_by_trial; }

test_a_bad_directory_or_host_is_refused_before_any_work() {
  local bad
  commands_site
  echo 'hosts: h[1-6]' >>site.yaml
  touch file
  for bad in file file/r ''; do
    exits 2 ibccsweep tune site.yaml -o "$bad" --yes
    has err 'not a directory|cannot be empty'
  done
  exits 2 ibccsweep tune dcqcn.topo -o 'r#1'
  has err 'give -o another name'
  exits 2 ibccsweep tune site.yaml -o r --hosts 'h[1-7]' --yes
  has err "h7, which is not among the site's hosts"
  exits 2 ibccsweep tune two-switch.topo -o r --hosts ''
  absent r
  absent 'r#1'
}
