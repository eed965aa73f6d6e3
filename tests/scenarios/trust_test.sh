#!/usr/bin/env bash
# What a run refuses to start on, what spoils a trial, the counters, and `doctor`.
export fabric=two-switch.topo
runner= # set by start_run

statuses() { sql 'SELECT status FROM trials'; }
tell() { printf "echo %s >\$IBCCSWEEP_CONSOLE" "$*"; }

# managed_site [KEYS [FABRIC_KEYS]]: h1, h2 and h4 take part; the others are bystanders.
managed_site() {
  printf '%s\n' "fabric: {kind: hardware${2:+, $2}}" "subnet_manager: {timeout: 3s${1:+, $1}}" 'hosts: h[1-2,4]' >site.yaml
}

# in_second_trial SCRIPT [LINE...]: a baseline and two points.
in_second_trial() {
  local script=$1
  shift
  campaign site.yaml 'sweep: {threshold: [1, 9]}' "$(job "test {{trial}} != 2 || { $script; sleep 0.3; }")" "$@"
}

refuses_to_start() {
  exits 2 run
  has err "$1"
  absent r
}

take_over() {
  start_standby 9
  eventually standby_is_master
}

test_asks_before_it_changes_hardware() {
  managed_site
  campaign site.yaml 'settings: {service_levels: [0, 3]}' "$(job true)"
  exits 2 ibccsweep run c.yaml -o r
  has err '2 switches: s2, s1'
  has err '7 adapter ports'
  has err 'CC on for SL 0,3'
  has err 'pass --yes'
  exits 2 script -qec 'ibccsweep run c.yaml -o r' /dev/null <<<n
  has out 'Go ahead\?'
  absent r
  exits 0 script -qec 'ibccsweep run c.yaml -o r' /dev/null <<<y
}

test_one_run_per_port_with_the_holder_named() {
  managed_site
  in_second_trial 'touch waiting; sleep 100'
  start_run
  eventually test -e waiting
  exits 2 ibccsweep run c.yaml -o other --yes
  has err "in use by process $runner of .*campaign c into $PWD/r"
  exits 2 ibccsweep restore
  absent other
  kill -TERM "$runner"
  runner_exits 143
}

test_commands_under_emulate_need_rehearsal() {
  commands_site
  sed -i /rehearsal/d site.yaml
  in_second_trial true
  refuses_to_start 'rehearsal: true'
  equal "$(cat site.actions)" restart
}

test_managed_never_starts_a_second_manager() {
  commands_site
  campaign managed.yaml "$(job true)"
  refuses_to_start 'second subnet manager beside the master on h7'
}

test_the_master_must_be_on_this_host() {
  commands_site
  take_over
  in_second_trial true
  refuses_to_start 'not on this host.*h2 mlx4_0'
}

test_a_stalled_manager_still_counts() {
  commands_site
  kill -STOP "$(cat site.pid)"
  campaign managed.yaml "$(job true)"
  refuses_to_start 'second subnet manager beside the unresponsive manager on h7'
  kill -CONT "$(cat site.pid)"
}

test_a_mistyped_program_touches_nothing() {
  campaign managed.yaml 'workloads: [{name: w, command: [ecoh, hi]}]'
  refuses_to_start 'c.yaml:2:.*cannot find the program ecoh'
}

test_a_standby_needs_the_sites_consent() {
  commands_site
  start_standby 1
  eventually standby_is_ready
  in_second_trial true
  refuses_to_start 'could hand the fabric to the standby on h2'
  sed -i 's/control: commands/&, allow_standby: true/' site.yaml
  exits 0 run
}

test_a_takeover_spoils_the_trial_and_stops_the_run() {
  commands_site
  scramble
  fabric_state >before
  in_second_trial 'touch waiting; until test -e taken; do sleep 0.05; done'
  start_run
  eventually test -e waiting
  take_over
  touch taken
  runner_exits 1
  equal "$(statuses)" 'ok not-applied not-applied not-applied'
  equal "$(sql "SELECT count(*) FROM trials WHERE reason LIKE '%not ours%master on h2%'")" 3
  fabric_state | diff before -
}

test_ports_without_cc_stop_the_run_unless_exempt() {
  console refuse h3
  console mute h5
  console capacity h6 1
  managed_site
  in_second_trial true
  refuses_to_start 'CC is unsupported on h3 mlx4_0'
  has err 'no answer to CC MADs .* h5 mlx4_0'
  has err '128 entries does not fit into the 64 of h6 mlx4_0'
  managed_site '' 'exempt: [h3, "h5 mlx4_0", 0x10000b]'
  exits 0 run
}

test_refuse_cc_and_nodes_that_need_no_listing() {
  sed 's/"h3 mlx4_0"/"Mellanox Technologies Aggregation Node"/; s/H-0000000000100008/R-0000000000100008/; /^Ca.*"R-/s/^Ca/Rt/' two-switch.topo >odd.topo
  campaign managed.yaml "$(job true)"
  exits 2 ibccsweep emulate --refuse-cc s1 odd.topo -- ibccsweep run c.yaml -o r --yes
  has err 'unsupported on s1 \([^)]*\);'
  exits 0 ibccsweep emulate odd.topo -- ibccsweep run c.yaml -o r --yes
}

test_dead_hosts_are_named() {
  console unlink h2
  managed_site
  sed -i 's/^hosts.*/hosts: [h1, h2, gateway, h9]\nports: {gateway: 0x100007}/' site.yaml
  in_second_trial true
  refuses_to_start 'no port on the fabric for h2, h9;'
}

test_a_change_behind_our_back_spoils_one_trial() {
  managed_site
  in_second_trial 'ibccconfig CACongestionSetting 7 0 1 33 1 0 0'
  exits 0 run
  equal "$(statuses)" 'ok not-applied ok ok'
  equal "$(sql 'SELECT port, field, wanted, found FROM mismatches')" 'h5 mlx4_0 (0x0000000000100009, LID 7)|ccti_timer_sl0|150|33'
  equal "$(sql 'SELECT verified, fabric_xmit_bytes FROM results WHERE trial = 2')" '0|'
}

# spoiled_once BREAK MEND REASON
spoiled_once() {
  in_second_trial "$(tell "$1")" "hooks: {on_failure: [sh, -c, '$(tell "$2")']}"
  exits 0 run
  equal "$(statuses)" 'ok not-applied ok ok'
  has <(sql 'SELECT reason FROM trials') "$3"
}

test_a_test_host_that_goes_away() { managed_site; spoiled_once 'unlink h4' 'relink h4' 'lost h4 mlx4_0'; }
test_a_switch_that_goes_away() { managed_site; spoiled_once 'unlink s1 36' 'relink s1 36' 'lost s1 '; }
test_a_port_that_falls_silent() { managed_site; spoiled_once 'mute s1' 'answer s1' 's1 .*found silence'; }
test_a_test_host_that_reboots() { managed_site 'apply: direct'; spoiled_once 'reset h1' 'answer h1' 'h1 mlx4_0'; }

test_a_link_that_went_down_in_between() {
  managed_site; spoiled_once 'counter s1 36 PortCounters.LinkDownedCounter=1' 'answer h1' 'lost the link at s1 port 36'
}

test_a_redundant_link_that_is_pulled() {
  managed_site
  in_second_trial "$(tell unlink s3 3)"
  exits 0 ibccsweep emulate '{fat_tree: {radix: 4}}' -- ibccsweep run c.yaml -o r --yes
  equal "$(statuses)" 'ok not-applied ok ok'
  has err 'lost the link from s3 port 3 to s5'
  has <(ibccsweep show r 0) 'lacks what it had at the start: the link from s3 port 3'
}

test_a_host_that_stays_away_stops_the_run() {
  managed_site
  in_second_trial "$(tell unlink h4)"
  exits 3 run
  equal "$(statuses)" 'ok not-applied not-applied not-applied'
  has err 'stopping after 3 attempts.*gone from the fabric: h4'
}

bystander_reboots() {
  managed_site "apply: $1"
  campaign site.yaml 'sweep: {threshold: [1, 5, 9, 15]}' \
    "$(job "case {{trial}} in 2) $(tell unlink h5); $(tell reset h5);; 3) $(tell relink h5);; 5) ibccquery CS 7;; esac; sleep 0.3")"
  exits 0 run
  equal "$(statuses)" 'ok ok ok ok ok'
  has r/trials/000005/w.out 'CCTI_Timer:\.+150'
}

test_a_bystander_that_reboots_spoils_nothing() { bystander_reboots reload; }
test_a_bystander_that_reboots_under_direct() { bystander_reboots direct; }

test_the_current_baseline_is_what_each_port_had() {
  route_once
  scramble
  ibccconfig SwitchCongestionSetting 3 0x4 0 0 5 3 0 0:0 0
  fabric_state >before
  campaign managed.yaml 'sweep: {threshold: [1], marking_rate: [2]}' 'baselines: [cc-off, current]' 'repeats: 2' \
    "workloads: [{name: w, command: [bash, -c, 'source $PROJECT/tests/scenarios/helpers.sh; fabric_state']}]"
  exits 0 run
  cmp before r/trials/000002/w.out
  cmp before r/trials/000005/w.out
  cmp r/trials/000003/w.out r/trials/000006/w.out
  equal "$(sql "SELECT DISTINCT threshold, marking_rate FROM results WHERE baseline = 'current'")" '5.0|'
}

test_waits_for_throttling_to_decay() {
  # 127 steps of 8,000 ticks are 1.04 s, which no later trial may start before.
  campaign managed.yaml 'settings: {ccti_timer: 8000}' 'sweep: {threshold: [1, 9]}' 'baselines: []' "$(job 'date +%s%3N >>times')"
  exits 0 run
  (($(tail -n 1 times) - $(head -n 1 times) >= 1040))
}

test_counters_give_their_change_and_are_not_reset() {
  local wait=PortCounters.PortXmitWait data=PortCountersExtended.PortXmitData
  managed_site
  route_once
  console "counter s1 36 $wait=1000"
  console "counter s2 1 $wait=4294967295"
  in_second_trial "$(tell counter s1 36 $wait=8000); $(tell counter h5 1 $wait=70); $(tell counter h1 1 $data=5000000000)\
; $(tell counter h6 1 $data=250000000); $(tell counter s2 2 PortCounters.PortXmitDiscards=3); $(tell events s1 12); $(tell events h2 5)"
  exits 0 run
  equal "$(sql 'SELECT printf("%d %d %.0f %.0f %d %d %d %d", fabric_xmit_wait, fabric_other_xmit_wait, fabric_xmit_bytes / 1e9,
    fabric_other_xmit_bytes / 1e9, fabric_xmit_discards, fabric_switch_events, fabric_adapter_events, fabric_uncounted_ports)
    FROM results WHERE trial >= 2')" '7000 70 20 1 3 12 5 1 0 0 0 0 0 0 0 1'
  has <(ibccsweep show r "$(sql 'SELECT point FROM trials WHERE trial = 2')" | grep -m 2 'hot port' | paste -s) \
    's2 port 1 -> .*xmit_wait saturated.*s1 port 36 -> s2: xmit_wait 7,000'
  has <(perfquery 2 36) 'PortXmitWait:\.+8000'
}

test_doctor_passes_a_sound_site_and_changes_nothing() {
  commands_site
  scramble
  fabric_state >before
  exits 0 ibccsweep doctor site.yaml
  has out 'master +ok'
  has out 'cc +ok +9 ports'
  has out 'verbs +warning'
  fabric_state | diff before -
  equal "$(cat site.actions; ls -A "$IBCCSWEEP_EMULATED/state")" restart
  exits 0 ibccsweep doctor emulated-mpi.yaml --json
  has out '"check":"launcher","status":"ok"'
}

test_doctor_says_what_to_do() {
  commands_site
  console refuse h3
  start_standby 1
  eventually standby_is_ready
  echo 'hosts: h[1-8]' >>site.yaml
  sed -i 's|etc/opensm.conf|etc/gone.conf|; s|\./site-opensm, reload|no-such-tool|' site.yaml
  exits 1 ibccsweep doctor site.yaml
  has out 'base config +failed +cannot read .*subnet_manager.config'
  has out 'opensm +failed +cannot find no-such-tool'
  has out 'standby +failed .*allow_standby'
  has out 'hosts +failed .* h8; .*exclude'
  has out 'cc +failed .* h3 .*fabric.exempt'
}
