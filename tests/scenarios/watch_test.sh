#!/usr/bin/env bash
# hotspots over time: episodes, jobs, signals, faults in the counters, and the work of CC.
export fabric=two-switch.topo

prepare() {
  echo 'fabric: {kind: hardware}' >site.yaml
  printf '%s\n' '1|alice|train|h[1,4]' '2|bob|cfd|h[2-3,6-7]' >jobs.txt
  route_once
  traffic checkpoint 'job: {collective: allreduce, hosts: "h[1,4]", size: 4MiB}, write: {from: "h[2-3,6-7]", to: h5}'
}

# start_watch [FLAG...]: with its process id in $runner, and a result in `out` that grows.
start_watch() {
  : >err
  env --default-signal=INT ibccsweep hotspots site.yaml --for 5min --every 100ms --json "$@" >out 2>err &
  runner=$!
  logged 1 watching
}

end_watch() {
  kill -INT "$runner"
  runner_exits 130
}

# more_readings: waits until the result in `out` has at least two whole readings more.
more_readings() {
  local before
  for _ in 1 2; do
    before=$(grep -s '"readings"' out || true)
    eventually has_other_count "$before"
  done
}
has_other_count() { grep '"readings"' out | grep -qvxF -- "$1"; }

test_each_burst_is_an_episode_with_its_job_in_every_output() {
  prepare
  printf '%s\n' '1|alice|train|h[1,4]' $'2|=bob|<b>"c|fd"</b>\e[2J|h[2-3,6-7]' >jobs.txt
  traffic gather 'pair: {from: "h[3,6]", to: h2}'
  mkdir r
  start_watch --job-list jobs.txt --html r/report.html
  play gather
  logged 1 'has begun'
  console idle
  logged 1 'has ended'
  play checkpoint
  logged 2 'has begun'
  more_readings
  end_watch
  equal "$(field '*(root["peer"][:2] for e in j["episodes"] for root in e["roots"])')" 'h2 h5'
  equal "$(field 'j["episodes"][0]["end"] < j["episodes"][1]["start"]')" True
  equal "$(field '*((job["id"], job["role"]) for job in j["jobs"])')" "('2', 'cause') ('1', 'victim')"
  has out 'A signal ended the watch'
  lacks err $'\e'
  browser episodes r '=bob' '<b>"c|fd"</b>'
}

test_a_killed_watch_leaves_what_it_had() {
  prepare
  play checkpoint
  start_watch --job-list jobs.txt --html page.html --campaign seen.yaml
  more_readings
  kill -KILL "$runner"
  runner_exits 137
  rm -rf sys-"$runner" ./*.tmp* # ibsim's library leaves the first
  equal "$(field 'j["state"], j["jobs"][0]["id"]')" 'congested 2'
  has page.html 'caused by job 2'
  has seen.yaml 'victims: \{collective: allreduce, hosts: "h1,h4"'
  has seen.site.yaml '^storage: h5'
}

test_a_link_that_flaps_and_a_reset_spoil_only_their_own_readings() {
  prepare
  traffic checkpoint 'write: {from: "h[2-3,6]", to: h5}'
  play checkpoint
  start_watch --job-list jobs.txt
  logged 1 'has begun'
  console unlink h4
  more_readings
  console relink h4
  route_once
  perfquery --Reset_only 2 36
  more_readings
  end_watch
  equal "$(field 'len(j["episodes"]), *(root["peer"][:2] for root in j["episodes"][0]["roots"])')" '1 h5'
  equal "$(field 'j["seconds"] - j["episodes"][0]["end"] < 0.3, j["jobs"][0]["id"]')" 'True 2'
  has out 'These links went down meanwhile: .*h4'
}

test_a_link_that_flaps_on_an_idle_fabric_leaves_it_clear() {
  prepare
  start_watch
  console unlink s2 1
  more_readings
  console relink s2 1
  route_once
  more_readings
  more_readings
  end_watch
  equal "$(field 'j["state"]')" clear
}

test_a_device_whose_wait_counter_runs_out_is_asked_for_a_wider_one() {
  prepare
  console counter h2 1 PortCounters.PortXmitWait=4294967295
  start_watch
  more_readings
  equal "$(field 'j["state"]')" unknown
  console load h2 1 50 50
  logged 1 'has begun'
  end_watch
  equal "$(field 'j["episodes"][0]["held_up"]')" h2
}

test_a_job_list_that_changes_is_read_again() {
  prepare
  play checkpoint
  start_watch --job-list jobs.txt
  logged 1 'caused by job 2'
  echo '3|carol|next|h[2-3,6-7]' >next && mv next jobs.txt
  logged 1 'caused by job 3'
  end_watch
  equal "$(field '*(e["jobs"][0]["id"] for e in j["episodes"])')" '2 3'
}

test_it_keeps_to_the_rate_of_gets_that_it_has_stated() {
  prepare
  play checkpoint
  exits 0 ibccsweep hotspots site.yaml --for 1s --every 1ms --json
  has err 'about 20,000 Gets in a second, which is the limit'
  equal "$(field 'j["readings"] > 10, j["gets"] / j["seconds"] <= 20200')" 'True True'
  exits 0 ibccsweep hotspots site.yaml --for 1s --every 100ms --json
  equal "$(field "0.5 < j['gets'] / j['seconds'] / $(grep -oP '\d+(?= Gets)' err) < 1.2")" True
}

test_bad_input_is_refused_before_the_watch() {
  prepare
  echo '1,alice,train,h1' >commas
  exits 2 ibccsweep hotspots site.yaml --for 1h --job-list commas
  has err 'commas:1.*id\|user\|name\|hostlist'
  exits 2 ibccsweep hotspots site.yaml --for 1h --against jobs.txt
  has err 'jobs.*hotspots --json'
  exits 2 ibccsweep hotspots site.yaml --for 1h --html jobs.txt
  has err 'jobs.txt is in the way'
  exits 2 ibccsweep hotspots site.yaml --for 1s --every 2s
  has err 'longer than the watch'
}

test_the_logs_show_whom_the_standard_cc_slows() {
  prepare
  campaign site.yaml 'settings: {threshold: 15, marking_rate: 0, ccti_timer: 200, victim_mask: all}' 'baselines: [cc-off]' \
    "$(job 'ibccsweep load checkpoint.yaml && ibccsweep hotspots site.yaml --for 500ms --job-list jobs.txt --json >seen{{baseline}}.json')"
  exits 0 run
  cp seen.json out
  equal "$(field 'j["state"], j["jobs"][0]["id"], j["jobs"][0]["role"], j["cc"]["is_unseen"]')" 'congested 2 cause False'
  has out '"slowed": "h\[.*6-7\]"'
  cp seencc-off.json out
  equal "$(field 'j["state"], j["cc"]["slowed"] or None')" 'congested None'
}

test_a_trial_tells_a_setting_that_never_acted_from_one_that_did() {
  prepare
  # shellcheck disable=SC2016
  campaign site.yaml 'sweep: {threshold: [0, 15]}' 'settings: {victim_mask: all}' 'baselines: []' \
    "$(job 'ibccsweep load checkpoint.yaml && sleep 0.1 && echo idle >$IBCCSWEEP_CONSOLE')"
  exits 0 run
  equal "$(sql 'SELECT threshold > 0, fabric_cc_acted > 0 FROM results ORDER BY 1')" '0|0 1|1'
}
