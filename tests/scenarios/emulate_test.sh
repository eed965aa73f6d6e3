#!/usr/bin/env bash
# `emulate`, with unmodified OpenSM and diagnostics. The runner checks that nothing is left behind.
# shellcheck disable=SC2016 # quoted scripts are for the shell inside the emulator

inside() { ibccsweep emulate "$1" -- bash -euc "source '$PROJECT/tests/scenarios/helpers.sh'; $2"; }

test_returns_the_status_and_keeps_the_lids() {
  exits 7 ibccsweep emulate two-switch.topo -- sh -c 'exit 7'
  exits 0 inside two-switch.topo 'route_once; ibnetdiscover'
  equal "$(ibccsweep topology out | head -n 1 | cut -d'(' -f1)" '2 switches, 7 adapter ports, 8 links '
  has out 'Initiated from node 000000000010000c'
  has out '"h4 mlx4_0" lid 6 '
  has out '"s1" base port 0 lid 2 '
}

test_opensm_sets_cc_and_leaves_the_other_tables_alone() {
  echo 'settings: {threshold: 9, service_levels: [2], ccti_timer: 77, cct: mellanox-default}' >c.yaml
  ibccsweep generate c.yaml -o g
  exits 0 inside two-switch.topo '
    tables() { smpquery pkeys 4; smpquery sl2vl 4; smpquery sl2vl 2 1; }
    route_once; tables >before
    opensm --once -F g/conf/opensm_cc0.conf -f cc.log >/dev/null
    tables | diff before -
    ibccquery SwitchCongestionSetting 3; ibccquery CACongestionSetting 4; ibccquery CongestionControlTable 4'
  has out 'Threshold:\.+0x09'
  equal "$(grep -c 'CCTI_Timer:\.*77' out)" 1
  has out 'CCTI_Limit:\.+127'
  equal "$(grep Multiplier out | tail -n 1 | tr -d .)" 'CCT_Multiplier:57'
}

test_each_port_has_its_own_state_and_honours_the_map() {
  exits 0 inside two-switch.topo '
    route_once
    ibccconfig SwitchCongestionSetting 2 0x1f 0x6 0 5 1 0 0:0 40
    ibccconfig SwitchCongestionSetting 2 0x10 0 0 9 9 0 0:0 41
    ibccquery SwitchCongestionSetting 2 >s1; ibccquery SwitchCongestionSetting 3 >s2
    for attribute in CI CK CL SP Timestamp; do ibccquery $attribute 2; done
    if ibccquery CACongestionSetting 2 || ibccquery CongestionInfo 99; then exit 1; fi'
  has s1 '^Threshold:\.+0x05'
  has s1 'Marking_Rate:\.+41'
  has s2 '^Threshold:\.+0x00'
}

test_refuse_cc() {
  exits 0 ibccsweep emulate --refuse-cc h2 --refuse-cc s2 two-switch.topo -- \
    sh -c 'ibccquery CI 1 && ! ibccquery CI 4 && ! ibccquery CI 3'
  exits 2 ibccsweep emulate --refuse-cc h22 two-switch.topo -- true
  has err 'no node called "h22"'
}

test_a_generated_fat_tree() {
  exits 0 inside '{fat_tree: {radix: 4, levels: 3, speed: NDR}}' 'route_once; ibnetdiscover'
  has <(ibccsweep topology out) '^20 switches, 16 adapter ports, 48 links'
}

test_every_corpus_dump_runs() {
  local dump corpus=$PROJECT/../shared/corpus/topology
  needs_corpus "$corpus"
  for dump in "$corpus"/*; do
    campaign "{fabric: {kind: emulated, topology: $dump}}" "$(job true)" 'baselines: []'
    exits 0 run
    equal "$(sql 'SELECT status, verified FROM trials')" 'ok|1'
    rm -r r
  done
}

test_several_at_once_are_separate() {
  local n jobs=()
  for n in 1 2 3; do
    inside two-switch.topo "ibccconfig SS 2 0x1f 0 0 $n 0 0 0:0 0; touch set$n
      eventually test -e set1 -a -e set2 -a -e set3; ibccquery SS 2" >"seen$n" &
    jobs+=($!)
  done
  for n in 1 2 3; do
    wait "${jobs[n - 1]}"
    has "seen$n" "^Threshold:\.+0x0$n"
  done
}

test_more_programs_than_slots_and_killed_ones() {
  exits 0 inside two-switch.topo '
    for _ in 1 2 3 4 5 6 7 8 9 10 11 12; do
      opensm -f killed.log >/dev/null & sleep 0.1; kill -KILL $!; wait $! || true
    done
    route_once
    yes 2 | head -n 30 | xargs -P 30 -n 1 ibccquery SwitchCongestionSetting'
  equal "$(grep -c Marking_Rate out)" 30
}

# In the next two, an OpenSM waits for an answer that never comes, and sweeps only once it is told so.
test_a_manager_takes_over_from_a_stalled_one() {
  exits 0 inside two-switch.topo '
    commands_site
    kill -STOP "$(cat site.pid)"
    start_standby 1
    eventually standby_is_master'
}

test_a_standby_that_asks_for_the_handover_gets_it() {
  exits 0 inside two-switch.topo '
    commands_site
    start_standby 1
    eventually standby_is_ready
    sed -i "s/sm_priority 1/sm_priority 9/" standby/conf
    kill -HUP $!
    eventually standby_is_master'
}

test_as_an_ordinary_user() {
  local as_user=()
  if ((EUID == 0)); then as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups); fi
  mkdir bin && cp "$(command -v ibccsweep)" "$(command -v opensm)" bin
  sed 's|\.\./configs/||' "$PROJECT/experiments/read-back.yaml" >c.yaml
  PATH=$PWD/bin:/usr/bin exits 0 "${as_user[@]}" ibccsweep emulate two-switch.topo -- ibccsweep run c.yaml -o r --yes
  equal "$(sql 'SELECT count(*) FROM trials WHERE status = "ok"')" 7
}

test_nothing_survives_it() {
  local signal emulator
  exits 0 inside two-switch.topo 'setsid opensm -f left.log >/dev/null 2>&1 & eventually is_master'
  for signal in TERM KILL; do
    ibccsweep emulate two-switch.topo -- sh -c "opensm -f $signal.log -d2 >/dev/null & exec sleep 100" &
    emulator=$!
    eventually grep -qs 'SUBNET UP' $signal.log
    kill -$signal $emulator
    exits $((128 + $(kill -l $signal))) wait $emulator
  done
}

test_refuses_rather_than_reach_a_real_adapter() {
  echo 'not a library' >broken.so
  IBCCSWEEP_UMAD2SIM=broken.so exits 2 ibccsweep emulate two-switch.topo -- touch ran
  has err 'would reach the real adapter'
  IBCCSWEEP_UMAD2SIM=missing.so exits 2 ibccsweep emulate two-switch.topo -- touch ran
  absent ran

  echo 'int main() {}' | g++ -x c++ -static -o static -
  exits 2 ibccsweep emulate two-switch.topo -- ./static
  has err 'linked statically'

  campaign managed.yaml "$(job true)"
  exits 2 ibccsweep emulate two-switch.topo -- env -u LD_PRELOAD ibccsweep run c.yaml -o r --yes
  has err 'did not load'
}
