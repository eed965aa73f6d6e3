# shellcheck shell=bash
# The mechanism of tests/mechanism/pause.cpp, of which nothing under src/ knows.

ibccsweep() { ibccsweep-with-pause "$@"; }

pause_campaign() {
  campaign "$1" 'sweep: {pause_packets: [0, 6]}' 'settings: {pause_backlog: 100}' \
    'workloads: [{name: w, flows: {victim: {from: h1, to: h4}, hot: {from: "h[2,3,6,7]", to: h5}}}]' \
    'objective: {maximize: victim_gbps}'
}

test_is_swept_in_the_model() {
  pause_campaign '{fabric: {kind: model, topology: two-switch.topo}}'
  exits 0 run
  # With no pause it is CC off, where the victim gets a sixth of 16 Gb/s.
  equal "$(sql 'select distinct score between 2.6 and 2.7 from results where pause_packets = 0')" 1
  equal "$(sql 'select score > 8 from results where pause_packets = 6')" 1
  exits 0 ibccsweep best r --conf best.conf
  has best.conf '^pause_packets 6$'
  has best.conf '^pause_backlog 100$'
}

test_is_applied_and_read_back_on_the_emulator() {
  pause_campaign '{fabric: {kind: emulated, topology: two-switch.topo}, subnet_manager: {apply: direct}}'
  exits 0 run
  equal "$(sql 'select count(*) from trials where verified and status = "ok"')" 3
  equal "$(sql 'select score > 8 from results where pause_packets = 6')" 1
}

test_is_found_missing_where_opensm_ignores_it() {
  pause_campaign '{fabric: {kind: emulated, topology: two-switch.topo}, subnet_manager: {apply: reload, timeout: 2s}}'
  NO_PAUSE_STAND_IN=1 exits 1 run --fail-fast
  has err 'pause_backlog'
  equal "$(sql 'select status from trials where point is not null')" not-applied
}

test_has_its_values_checked_and_does_not_mix() {
  campaign '{fabric: {kind: model, topology: two-switch.topo}}' 'sweep: {pause_packets: [256]}'
  exits 2 ibccsweep plan c.yaml
  has err 'c.yaml:2:.*pause_packets 256 is out of range'
  campaign '{fabric: {kind: model, topology: two-switch.topo}}' 'sweep: {pause_packets: [1], threshold: [3]}'
  exits 2 ibccsweep plan c.yaml
  has err 'threshold'
}

test_is_tuned_deployed_inspected_and_rolled_back() {
  cat >inside.sh <<'SCRIPT'
set -e
. "$PROJECT/tests/scenarios/helpers.sh"
ibccsweep() { ibccsweep-with-pause "$@"; }
commands_site
cp etc/opensm.conf before.conf
exits 0 ibccsweep tune site.yaml -o r --mechanism pause --budget 20 --tolerate 99% --hosts 'h[1-7]' --yes
has out '^Deploy r/tuned.conf'
has r/campaign.yaml '^mechanism: pause$'
exits 1 ibccsweep inspect site.yaml --against r/tuned.conf
has out pause_backlog
exits 0 ibccsweep deploy r/tuned.conf --site site.yaml --yes
has out 'All 9 ports hold its CC settings'
lacks err 'unknown option'
exits 0 ibccsweep inspect site.yaml --json
has out '"mechanism": "pause"'
exits 0 ibccsweep rollback site.yaml --yes
cmp before.conf etc/opensm.conf
exits 1 ibccsweep inspect site.yaml --against r/tuned.conf
SCRIPT
  exits 0 ibccsweep emulate two-switch.topo -- bash inside.sh
}

test_can_be_named_by_a_campaign_that_has_none_of_its_parameters() {
  campaign '{fabric: {kind: model, topology: two-switch.topo}}' 'mechanism: pause'
  exits 0 ibccsweep plan c.yaml
  has out 'pause_backlog +64'
}
