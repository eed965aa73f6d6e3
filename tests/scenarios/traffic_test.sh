#!/usr/bin/env bash
# Background load, and MPI flows on this machine, under `emulate`.
export fabric=two-switch.topo

# An mpirun that ignores --host, so that h1 to h7 need not be machines.
local_mpi_site() {
  mkdir bin
  cat >bin/mpirun <<SCRIPT
#!/bin/sh
shift 2
exec $(command -v mpirun) --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,tcp \\
  --mca btl_tcp_if_include lo --mca mpi_yield_when_idle 1 "\$@"
SCRIPT
  chmod +x bin/mpirun
  PATH=$PWD/bin:$PATH
  printf '%s\n' 'fabric: {kind: hardware}' 'hosts: h[1-7]' 'launcher: {kind: mpirun}' 'traffic: mpi' >site.yaml
}

# The ports that ibtracert, which shares no code with ibccsweep, finds between two hosts.
exits_between() {
  local lids=()
  for host in "$@"; do lids+=("$(ibnetdiscover -p | awk -v name="'$host" '$1 == "CA" && $13 == name { print $2 }')"); done
  ibtracert "${lids[@]}" | grep -E '^\[.* -> switch'
}

test_the_victim_is_chosen_from_the_forwarding_tables() {
  local_mpi_site
  campaign site.yaml 'baselines: []' 'workloads: [{name: w, pattern: victim, duration: 200ms, warmup: 400ms}]'
  exits 0 run
  has err 'the victim is h4 -> h2, and h3, h5, h6, h7 send to h1'
  equal "$(sql 'select flow_group, sender, receiver from flows limit 2')" 'victim|h4|h2 contributors|h3|h1'
  [[ -n $(comm -12 <(exits_between h4 h2 | sort) <(exits_between h5 h1 | sort)) ]] || fail 'no link is shared'
  exits 0 ibccsweep show r 0
  has out 'flow +w.victim h4 -> h2: [0-9.]+ Gb/s'

  local rate
  rate=$(sql 'select w_victim_gbps from results')
  echo 'objective: {maximize: 2 * victim_gbps}' >>c.yaml
  exits 0 ibccsweep reparse r c.yaml
  equal "$(sql 'select score / 2 from results')" "$rate"
}

test_an_odd_bisection_reports_sound_averages() {
  local_mpi_site
  campaign site.yaml 'baselines: []' 'sweep: {var_size: [4KiB]}' \
    'workloads: [{name: w, pattern: bisection, hosts: "h[1-5]", duration: 450ms, warmup: 900ms, size: "{{var_size}}"}]'
  exits 0 run
  equal "$(sql 'select count(*), count(distinct sender || receiver), max(step) from flows')" '6|6|3'
  equal "$(sql 'select abs(w_flows_gbps - (select sum(gbps) / 3 from flows)) < 1e-6 from results')" 1
  has r/trials/000001/w.out 'bytes=4096'
  equal "$(awk '/^step/ && $6 + 0 <= $8 + 0 && $8 + 0 <= $10 + 0 && $12 ~ /^[0-9.]+m?s$/' r/trials/000001/w.out | wc -l)" 3
}

test_a_host_without_rdma_stops_the_run_with_the_cause() {
  campaign '{fabric: {kind: hardware}, traffic: {device: no_such_device}}' 'baselines: []' \
    'workloads: [{name: w, flows: {a: {from: h1, to: h2}}}]'
  exits 2 run
  has err 'a short run of w failed: it exited with status 1: ibccsweep-verbs: .*(no RDMA device|no active port of no_such_device)'
  absent r
}

# background SCRIPT FOREGROUND_SCRIPT [KEYS]
background() {
  campaign model.yaml 'baselines: []' 'workloads:' \
    "  - {name: load, alongside: w, warmup: 200ms, command: [sh, -c, '$1'], cleanup: [sh, -c, 'echo load >>$PWD/cleaned']${3:+, $3}}" \
    "  - {name: w, command: [sh, -c, '$2'], cleanup: [sh, -c, 'echo w >>$PWD/cleaned']}"
}

test_background_load_is_up_for_the_whole_of_its_workload() {
  # shellcheck disable=SC2016
  background 'echo $$ >pid; exec sleep 600' 'until test -s pid; do sleep 0.01; done; sleep 0.3; kill -0 $(cat pid)'
  exits 0 run
  is_gone "$(cat r/trials/000001/pid)"
  equal "$(paste -sd ' ' cleaned)" 'w load'
}

test_background_load_is_started_again_and_read_from_its_whole_runs() {
  background "head -n 5 $PROJECT/tests/workload/parsers/samples/perftest-bw.txt; echo >>runs; sleep 0.2; tail -n +6 $PROJECT/tests/workload/parsers/samples/perftest-bw.txt" \
    'until test -e runs && sed -n 3= runs | grep -q 3; do sleep 0.01; done' 'parser: perftest'
  exits 0 run
  equal "$(sql 'select load_gbps from results')" 8.388608
  exits 0 ibccsweep show r 0
  has out 'load ended before w did, and was started again [0-9] times'
}

test_background_load_that_never_ends_has_no_metrics() {
  background "cat $PROJECT/tests/workload/parsers/samples/osu.txt; sleep 600" true 'parser: osu'
  exits 0 run
  has err 'load never ran to its end, so it has no metrics'
  equal "$(sql 'select count(*) from metrics')" 0
  has r/trials/000001/load.cut 'OSU MPI'
}

test_a_window_with_few_messages_is_called_coarse() {
  local_mpi_site
  campaign site.yaml 'baselines: []' 'workloads: [{name: w, duration: 200ms, warmup: 400ms, size: 256MiB, flows: {a: {from: h1, to: h2}}}]'
  exits 0 run
  has err 'h1 -> h2 ended under 20 messages'
}

test_background_load_that_fails_fails_the_trial() {
  background 'until test -e up; do sleep 0.01; done; echo broke >&2; exit 4' 'touch up; sleep 600'
  exits 1 run
  equal "$(sql 'select reason from trials')" 'load exited with status 4: broke'
  equal "$(paste -sd ' ' cleaned)" 'w load'
}

test_every_cleanup_runs_after_sigkill() {
  background 'sleep 600' "touch $PWD/up; sleep 600"
  start_run
  eventually test -e up
  kill -KILL "${runner:?}"
  runner_exits 137
  eventually grep -qs load cleaned
  equal "$(paste -sd ' ' cleaned)" 'w load'
}
