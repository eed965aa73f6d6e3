#!/usr/bin/env bash
# Devices that answer as real ones may: with short masks, refusals, "busy", redirections and keys.
export fabric=two-switch.topo

statuses() { sql 'SELECT status FROM trials'; }
tell() { printf "echo %s >\$IBCCSWEEP_CONSOLE; sleep 0.2" "$*"; }

# applying METHOD [SCRIPT [LINE...]]: a baseline and one point.
applying() {
  campaign "{fabric: {kind: hardware}, subnet_manager: {apply: $1, timeout: 2s}}" 'sweep: {threshold: [9]}' \
    "$(job "${2:-true}")" "${@:3}"
}

hottest() { ibccsweep show r 0 | grep -m 1 'hot port'; }

test_masks_count_only_for_ports_that_exist() {
  console short-masks s1
  applying reload 'ibccquery SS 2' 'settings: {victim_mask: all}'
  exits 0 run
  has r/trials/000002/w.out 'Victim_Mask:\.+0+1ffffffffe$'
  applying direct 'test {{trial}} != 2 || ibccconfig SS 2 1 0xffffffffe 0 0 0 0 0:0 0' 'settings: {victim_mask: all}'
  exits 0 ibccsweep run c.yaml -o other --yes
  has err 'not-applied.*s1 .*victim_mask: wanted 1-36, found 1-35'
}

test_credit_starvation_needs_its_capability_bit() {
  console no-starvation s2
  applying direct true 'settings: {credit_starvation_threshold: 3}'
  exits 2 run
  has err 'credit starvation is unsupported on s2 \([^)]*\);'
  applying direct
  exits 0 run
}

test_a_refused_set_shows_its_status() {
  local method
  console refuse-sets h3 0x1c
  for method in direct reload; do
    rm -rf r
    applying $method
    exits 1 run
    has err 'stopping .*h3 mlx4_0 .*Set of CongestionControlTable: wanted success, found status 0x1c \(invalid value\)'
  done
}

test_a_restore_shows_the_status_of_a_refused_set() {
  applying direct "test {{trial}} = 1 || { $(tell refuse-sets s1 0x100); }"
  exits 3 run
  has err "s1 .*Set of SwitchCongestionSetting: wanted success, found status 0x100 \(the class's own code\)"
  console refuse-sets s1 0
  exits 0 ibccsweep restore
}

test_a_busy_device_is_asked_again() {
  console busy s1 7
  applying direct "$(tell busy s1 14); $(tell busy h2 14)"
  exits 0 run
  equal "$(sql 'SELECT status, fabric_uncounted_ports FROM results')" 'ok|0.0 ok|0.0'
  console busy h2 1000000
  exits 2 ibccsweep run c.yaml -o other --yes
  has err 'status 0x01 \(busy\) for CACongestionSetting from h2 mlx4_0'
}

test_a_redirection_is_followed_or_named() {
  route_once
  console redirect h3
  applying reload
  exits 2 run
  has err 'only apply: direct follows a redirection .* h3 mlx4_0'
  applying direct 'ibccquery CS 5'
  exits 0 run
  has r/trials/000002/w.out 'CCTI_Timer:\.+150'
}

test_a_switch_with_a_short_queue_gets_few_mads_at_a_time() {
  # shellcheck disable=SC2016
  applying direct "$(tell counter s1 1 PortCounters.PortXmitWait='{{trial}}')"
  # shellcheck disable=SC2016
  exits 0 ibccsweep emulate '{fat_tree: {radix: 24, levels: 1}}' -- \
    sh -c 'echo queue s1 4 >$IBCCSWEEP_CONSOLE; ibccsweep run c.yaml -o r --yes'
  equal "$(sql 'SELECT fabric_uncounted_ports, fabric_xmit_wait FROM results')" '0.0|1.0 0.0|1.0'
}

# with_port_keys VERB FILE OPTION...: gives each port a key of its own, and writes OpenSM's key file.
with_port_keys() {
  local guid
  commands_site 'apply: direct, timeout: 2s'
  eventually test -s "$OSM_CACHE_DIR/neighbors"
  mkdir cache
  cp "$OSM_CACHE_DIR/neighbors" cache
  for guid in $(ibnetdiscover -p | awk '{ print $4 }' | sort -u); do
    echo "$guid 0xfeed${guid: -8}" >>keys
  done
  while read -r guid key; do console "$1 $guid $key"; done <keys
  export OSM_CACHE_DIR=$PWD/cache
  campaign site.yaml 'sweep: {threshold: [9]}' "$(job true)"
  exits "$3" run

  printf '\n%s' "${@:4}" >>etc/real.conf
  exits 2 run
  has err "with $4, each port has a key of its own, and we cannot read .*/cache/$2"
  cp keys "cache/$2"
  exits 0 run
  has err 'restored and verified 9 ports'
  equal "$(sql 'SELECT status, verified FROM trials')" 'ok|1 ok|1'
  lacks r 0xfeed
  lacks err 0xfeed

  campaign '{fabric: {kind: hardware}, subnet_manager: {base_config: etc/opensm.conf}}' "$(job true)"
  exits 2 ibccsweep run c.yaml -o other --yes
  has err "the base file has $4, .*control: commands"
}

test_cc_keys_for_each_port() { with_port_keys cckey guid2cckey 2 'cc_key_enable 2'; }
test_m_keys_for_each_port() { with_port_keys mkey guid2mkey 1 'm_key_per_port TRUE' 'm_key_protection_level 2'; }

test_a_saturated_wait_counter_ranks_worst() {
  local wait=PortCounters.PortXmitWait
  applying direct "$(tell counter s1 36 $wait='{{trial}}000000'); test {{trial}} = 1 || { $(tell counter s2 2 $wait=4294967295); }" \
    'objective: {minimize: fabric_xmit_wait}'
  exits 0 run
  has <(hottest) 's2 port 2 -> .*xmit_wait saturated'
  equal "$(sql 'SELECT CAST(score AS INTEGER) FROM results')" '1000000 4295967295'
}

test_the_wide_wait_counter_is_used_where_there_is_one() {
  console wide-counters s1
  console counter s1 36 PortCounters.PortXmitWait=4294967295
  applying direct "$(tell counter s1 36 PortCountersExtended.PortXmitWait='{{trial}}0000000000')"
  exits 0 run
  has <(hottest) 's1 port 36 -> s2: xmit_wait 10,000,000,000'
  equal "$(sql 'SELECT fabric_uncounted_ports FROM results')" '0.0 0.0'
}

test_what_moves_between_trials_counts_in_none() {
  applying direct true "hooks: {before_trial: [sh, -c, '$(tell counter s1 36 PortCounters.PortXmitWait='{{trial}}000'); $(tell events s1 4)']}"
  exits 0 run
  equal "$(sql 'SELECT fabric_xmit_wait, fabric_switch_events FROM results')" '0.0|0.0 0.0|0.0'
}

test_a_cable_that_flaps_spoils_the_trial() {
  cp "$PROJECT"/tests/faults/cable-flap.* .
  exits 0 ibccsweep emulate cable-flap.topo -- ibccsweep run cable-flap.yaml -o r --yes
  has <(statuses) '^ok not-applied ok'
}

# switches_are DEVICE PATTERN
switches_are() {
  sed "/^vendid/d; /^devid/d; s/^switchguid=/vendid=0x2c9\ndevid=$1\n&/" two-switch.topo >other.topo
  exits 0 ibccsweep emulate other.topo -- ibccsweep doctor managed.yaml
  has out "switches +$2"
}

test_doctor_says_which_cc_the_switches_do() {
  switches_are 0xc738 'ok +2 x SwitchX \(FDR\): .*standard CC'
  switches_are 0xd2f2 "warning +2 x Quantum-2 \(NDR\): .*NVIDIA's own CC"
  switches_are 0x1234 'ok +2 x vendor 0x2c9, device 0x1234: we do not know'
  switches_are 0xcf08 'warning +2 x Switch-IB 2 \(EDR\): .*only log congestion'
  applying direct
  exits 2 ibccsweep emulate other.topo -- ibccsweep run c.yaml -o r
  has err 'only log congestion'
}
