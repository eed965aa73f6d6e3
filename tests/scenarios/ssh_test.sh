#!/usr/bin/env bash
# Jobs through a real sshd, under `emulate`.
export fabric=two-switch.topo machine=in-cluster
# shellcheck source=tests/scenarios/servers.sh
source "$PROJECT/tests/scenarios/servers.sh"

# ssh_site LAUNCHER_KEYS [SITE_LINE]
ssh_site() {
  start_sshd
  printf '%s\n' 'fabric: {kind: hardware}' 'hosts: h[1-4]' "launcher: {$1}" "${2:-}" >site.yaml
}

# Open MPI starts its daemons on the four hosts through ssh. bench gets a key for that.
mpirun_site() {
  ssh_site "kind: mpirun, user: bench, env: {$MPI_ENV${2:+, $2}}${1:+, $1}" 'traffic: mpi'
  cp -r /run/.ssh /run/bench
  chown -R bench /run/bench
}

test_ranks_are_placed_and_run_as_the_user() {
  ssh_site 'kind: ssh, user: bench'
  # shellcheck disable=SC2016
  echo 'echo "$IBCCSWEEP_RANK/$IBCCSWEEP_RANKS $IBCCSWEEP_HOST $(echo $SSH_CONNECTION | cut -d" " -f3) $(id -un)"; touch made' >who.sh
  campaign site.yaml 'baselines: []' 'workloads:' \
    '  - {name: a, command: [sh, "{{campaign_dir}}/who.sh"], ranks: 3, hosts: [h3, h1]}' \
    '  - {name: b, command: [id, -un], hosts: h2, user: root, cleanup: [id, -un]}' \
    '  - {name: c, command: [id, -un], cleanup: [id, -un]}'
  exits 0 run
  cd r/trials/000001 || return
  equal "$(sort a.out | paste -sd ,)" '0/3 h3 127.0.1.3 bench,1/3 h3 127.0.1.3 bench,2/3 h1 127.0.1.1 bench'
  equal "$(cat b.out b.cleanup c.out c.cleanup | paste -sd ' ')" 'root root bench bench'
  equal "$(stat -c %U made)" bench
}

test_forty_hosts_on_one_sshd_all_start() {
  start_sshd
  campaign '{fabric: {kind: model, topology: two-switch.topo}, launcher: {kind: ssh}}' 'baselines: []' \
    'workloads: [{name: w, hosts: "h[1-40]", command: [printenv, IBCCSWEEP_HOST]}]'
  exits 0 run
  equal "$(sort -u r/trials/000001/w.out | wc -l)" 40
}

test_one_failing_rank_ends_the_others() {
  ssh_site 'kind: ssh'
  stubborn
  campaign site.yaml 'baselines: []' \
    "$(job "[ \$IBCCSWEEP_RANK = 5 ] || exec ./stubborn; sleep 0.3; echo no luck >&2; exit 7" 'ranks: 8')"
  exits 1 run
  equal "$(sql 'select reason from trials')" 'w exited with status 7: no luck'
  count_is noise 0
}

test_arguments_arrive_as_typed() {
  ssh_site 'kind: ssh, user: bench, via: login'
  check_arguments_arrive_as_typed
}

test_arguments_arrive_as_typed_through_mpirun() {
  mpirun_site 'via: login'
  check_arguments_arrive_as_typed
}

test_modules_are_swept() {
  ssh_site "kind: ssh, modules: ['{{var_stack}}'], env: {MODULEPATH: $PWD/modules}"
  check_modules_are_swept
}

test_modules_reach_the_ranks_of_mpirun() {
  mpirun_site "modules: ['{{var_stack}}']" "MODULEPATH: $PWD/modules"
  check_modules_are_swept
}

test_nothing_outlives_any_ending() {
  ssh_site 'kind: ssh'
  stubborn
  check_endings noise 16 'command: [./stubborn], ranks_per_host: 2'
}

# A slow `cut` stands in for a host so busy that each search for the command's processes takes long.
test_a_busy_host_ends_its_command_before_the_cleanup() {
  mkdir slow
  printf '#!/bin/sh\nsleep 0.3\nexec %s "$@"\n' "$(command -v cut)" >slow/cut
  chmod +x slow/cut
  ssh_site 'kind: ssh'
  stubborn
  campaign site.yaml 'baselines: []' 'workloads:' \
    "  - {name: w, command: [./stubborn], hosts: h2, env: {PATH: '$PWD/slow:/usr/bin:/bin'}," \
    "     cleanup: [sh, -c, 'pgrep -cx noise >$PWD/cleaned; true']}"
  start_run
  eventually count_is noise 2
  kill -TERM "${runner:?}"
  runner_exits 143
  equal "$(cat cleaned)" 0
}

test_hosts_stop_when_the_network_goes_quiet() {
  ssh_site 'kind: ssh, heartbeat: 3s'
  stubborn
  campaign site.yaml 'baselines: []' 'workloads: [{name: w, command: [./stubborn], hosts: h2}]'
  start_run
  eventually count_is noise 2
  sleep 4
  count_is noise 2
  local client
  client=$(pgrep -x -P "${runner:?}" ssh)
  kill -STOP "$client"
  eventually count_is noise 0
  kill -CONT "$client"
  runner_exits 1
  has err 'heard nothing from us.*run the same command'
  equal "$(sql 'select status from trials')" interrupted
}

test_nothing_outlives_any_ending_under_mpirun() {
  mpirun_site
  stubborn
  chmod 777 .
  check_endings noise 8 'command: [./stubborn], ranks_per_host: 1'
}

test_mpirun_ends_even_if_the_guardian_is_killed_too() {
  mpirun_site
  campaign site.yaml 'baselines: []' 'workloads: [{name: w, pattern: incast, duration: 10m}]'
  start_run
  eventually grep -qs '^host h1' r/trials/000001/w.out
  has "/proc/$(pgrep -nx ibccsweep-mpi)/status" "^$(grep Cpus_allowed_list /proc/self/status)\$"
  kill -KILL "$(pgrep -f 'internal guardian')" "$runner"
  runner_exits 137
  eventually count_is ibccsweep-mpi 0
  exits 0 ibccsweep restore
}

test_background_load_is_up_on_every_host_first() {
  start_sshd
  campaign '{fabric: {kind: model, topology: two-switch.topo}, launcher: {kind: ssh}}' 'baselines: []' 'workloads:' \
    '  - {name: load, alongside: w, warmup: 300ms, hosts: "h[1-40]", command: [sleep, "601"]}' \
    '  - {name: w, command: [pgrep, -cxf, sleep 601]}'
  exits 0 run
  equal "$(cat r/trials/000001/w.out)" 40
}

test_mpi_flows_run_through_sshd() {
  mpirun_site 'via: login'
  campaign site.yaml 'sweep: {threshold: [1]}' \
    'workloads: [{name: w, duration: 300ms, warmup: 400ms, flows: {a: {from: "h[2-3]", to: h1}, b: {from: h1, to: h4, probe: true}}}]' \
    'expect: [a_min_gbps > 0, a_gbps >= 2 * a_min_gbps, b_fairness = 1, b_p99_latency_us >= b_latency_us]'
  exits 0 run
  equal "$(sql 'select sender, receiver from flows where trial = 2')" 'h2|h1 h3|h1 h1|h4'
  equal "$(sql 'select distinct fabric, verified from trials')" 'emulated|1'
  has /run/servers.log 'Accepted publickey for bench'
}

test_mpi_flows_never_outlive_the_run() {
  mpirun_site 'via: login'
  chmod 777 .
  check_endings ibccsweep-mpi 4 'pattern: permutation, warmup: 10m, duration: 1s'
}

test_a_bad_launcher_is_refused_before_the_fabric_is_touched() {
  ssh_site 'kind: ssh, user: nobody-at-all'
  campaign site.yaml 'workloads: [{name: w, command: ["true"], ranks: 2}]'
  exits 2 run
  has err 'w cannot be launched.*Permission denied'
  absent r
  exits 1 ibccsweep doctor site.yaml
  has out 'launcher.*Permission denied'
  sed -i s/nobody-at-all/bench/ site.yaml
  exits 0 ibccsweep doctor site.yaml
  has out 'ssh starts a rank on each host as bench'
}
