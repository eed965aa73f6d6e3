#!/usr/bin/env bash
# inspect, deploy and rollback on a real OpenSM. ibccquery judges what the ports hold.
export fabric=two-switch.topo

files_state() { stat -c '%N %a %U' etc/* && ls -A etc && cat etc/*; }

# tuned NAME THRESHOLD: writes NAME.conf from the live config.
tuned() {
  printf 'settings: {threshold: %s, ccti_timer: 77}\n' "$2" >g.yaml
  ibccsweep generate g.yaml --base etc/opensm.conf -o "$1" >/dev/null 2>&1
  cp "$1/conf/opensm_cc0.conf" "$1.conf"
}

# A site whose ports hold settings that no config explains, and whose restart command first and last
# runs the script `hook`, with the number of that step.
prepare() {
  commands_site 'timeout: 20s'
  cat >restart.sh <<'SCRIPT'
step() { echo >>steps; test ! -f hook || sh hook "$(wc -l <steps)"; }
step; ./site-opensm restart; step
SCRIPT
  sed -i 's|\./site-opensm, restart|sh, restart.sh|' site.yaml
  if [[ ${1:-} != blank ]]; then scramble; fi
  fabric_state >ports.before
  files_state >files.before
  tuned a 9
}

deploy() { ibccsweep deploy "$1" --site site.yaml --yes; }
thresholds() { fabric_state | sed -n 's/^Threshold:\.*//p' | xargs; }

is_as_at_first() {
  files_state | diff files.before -
  eventually is_master
  # An OpenSM that still remembered the deployed options would send them again after these.
  for node in "$@"; do
    then_sweep console unlink "$node"
    then_sweep console relink "$node"
  done
  then_sweep ./site-opensm reload
  fabric_state | diff ports.before -
}

test_deploy_drift_inspect_and_rollback() {
  prepare
  exits 0 deploy a.conf
  has out 'All 9 ports hold it'
  has err '^\+cc_sw_cong_setting_threshold 0x0?9'
  equal "$(thresholds)" '0x09 0x09'
  has etc/opensm.conf '^sm_priority 5$'
  equal "$(stat -c '%F' etc/opensm.conf) $(stat -c %a etc/real.conf)" 'symbolic link 640'
  exits 0 ibccsweep inspect site.yaml

  ibccconfig CACongestionSetting 5 1 1 3 1 2 1
  fabric_state >ports.drifted
  exits 1 ibccsweep inspect site.yaml
  has out 'h3.*[Tt]imer.*77.*3'
  exits 1 ibccsweep inspect site.yaml --prometheus
  has out '^ibccsweep_cc_drifted_ports(\{.*\})? 1$'
  fabric_state | diff ports.drifted -

  exits 0 ibccsweep rollback site.yaml --yes
  is_as_at_first h3 s1
  exits 2 ibccsweep rollback site.yaml --yes
  has err 'no deploy'
}

test_inspect_sets_apart_ports_that_are_silent_or_lack_cc() {
  prepare blank
  exits 0 ibccsweep inspect site.yaml
  exits 1 ibccsweep inspect site.yaml --against a.conf
  console mute h2
  console refuse h4
  exits 1 ibccsweep inspect site.yaml --against a.conf --json
  python3 - <<'PYTHON'
import json
states = {port: group["state"] for group in json.load(open("out"))["groups"] for port in group["ports"]}
assert len({states[name + " mlx4_0"] for name in ("h1", "h2", "h4")}) == 3, states
PYTHON
}

test_promtool_accepts_any_node_name() {
  printf 'sweep_interval 0\nnode_name_map_name %s\n' "$PWD/names" >base.conf
  printf '0x0000000000200000 "core\\ {a=1},\tone"\n' >names
  sed 's/h3 mlx4_0/h3 "a" \\n\\/; s/h4 mlx4_0/h4 ü\xff/' two-switch.topo >odd.topo
  printf 'fabric: {kind: hardware}\nsubnet_manager: {base_config: base.conf}\n' >site.yaml
  mkdir etc && cp base.conf etc/opensm.conf && tuned a 9
  exits 1 env -u LD_PRELOAD -u IBCCSWEEP_EMULATED ibccsweep emulate odd.topo -- \
    sh -c 'opensm --once -f once.log >/dev/null; ibccsweep inspect site.yaml --against a.conf --prometheus'
  has out 'node="h3 .a. \\\\n\\\\"'
  "$PROJECT/.deps/prometheus/usr/bin/promtool" check metrics <out
}

test_a_port_that_refuses_undoes_the_deploy() {
  prepare blank
  console refuse-sets h4 0x1c
  exits 1 deploy a.conf
  has err 'h4 .*0x0*1c'
  has err 'files and ports are as they were'
  is_as_at_first h3
  exits 2 ibccsweep rollback site.yaml --yes
}

# stopped_at STEP SIGNAL STATUS
stopped_at() {
  rm -f steps
  # shellcheck disable=SC2016
  printf 'test "$1" != %s || kill -%s "$(cat deploy.pid)"\n' "$1" "$2" >hook
  exits "$3" sh -c 'echo $$ >deploy.pid; exec ibccsweep deploy a.conf --site site.yaml --yes'
  eventually has_no_pending_restore
  is_as_at_first h3
}

has_no_pending_restore() { [[ -z $(find "$IBCCSWEEP_EMULATED" "$IBCCSWEEP_STATE_DIR" -name '*.journal' 2>/dev/null) ]]; }

test_sigkill_at_each_step_of_a_deploy() {
  prepare
  for step in 1 2 3 4; do stopped_at "$step" KILL 137; done
  exits 2 ibccsweep rollback site.yaml --yes
}

test_sigkill_while_ports_are_verified() {
  prepare
  # shellcheck disable=SC2016
  echo 'test "$1" != 4 || echo refuse-sets h4 0x1c >$IBCCSWEEP_CONSOLE' >hook
  ibccsweep deploy a.conf --site site.yaml --yes >out 2>err &
  runner=$!
  eventually grep -q 'verifying every port' err
  kill -KILL "$runner"
  console refuse-sets h4 0
  runner_exits 137
  eventually has_no_pending_restore
  is_as_at_first h3
}

test_sigterm_undoes_a_deploy() {
  prepare
  stopped_at 4 TERM 143
}

test_a_killed_rollback_is_finished() {
  prepare
  exits 0 deploy a.conf
  rm steps
  # shellcheck disable=SC2016
  echo 'test "$1" != 1 || kill -KILL "$(cat rollback.pid)"' >hook
  exits 137 sh -c 'echo $$ >rollback.pid; exec ibccsweep rollback site.yaml --yes'
  eventually has_no_pending_restore
  is_as_at_first h3
}

test_each_rollback_goes_one_further_back_and_the_history_has_no_key() {
  mkdir etc
  printf 'sweep_interval 0\nsm_key 0x5ec7e75ec7e7\n' >etc/real.conf
  prepare
  exits 0 deploy a.conf
  tuned b 3
  sed -i 's/^sm_key .*/sm_key 0x1/' b.conf
  exits 0 deploy b.conf
  has etc/opensm.conf '^sm_key 0x5ec7e75ec7e7$'
  lacks err 5ec7e7
  equal "$(thresholds)" '0x03 0x03'
  exits 0 ibccsweep rollback site.yaml --yes
  equal "$(thresholds)" '0x09 0x09'
  exits 0 ibccsweep rollback site.yaml --yes
  is_as_at_first
  exits 0 ibccsweep rollback site.yaml --history
  equal "$(grep -oE " (deploy|rollback) .*[ab].conf" out | sed 's|/.*/||' | xargs)" \
    'deploy a.conf deploy b.conf rollback b.conf rollback a.conf'
  has out "$(id -un)"
  lacks "$(find "$IBCCSWEEP_EMULATED" "$IBCCSWEEP_STATE_DIR" -name history.jsonl 2>/dev/null)" 5ec7e7
}

test_a_config_from_another_base_may_change_only_cc() {
  prepare
  sed 's/^sm_priority 5/sm_priority 9/' a.conf >other.conf
  exits 2 deploy other.conf
  has err 'would change more than CC: sm_priority \(9, and 5 here\)'
  exits 2 deploy etc/opensm.conf
  has err 'has no CC options'
  exits 2 ibccsweep deploy a.conf --site site.yaml
  has err '--yes'
  absent steps
  is_as_at_first
}

test_rollback_keeps_edits_and_names_ports_that_came_and_went() {
  prepare
  then_sweep console unlink h3
  exits 0 deploy a.conf
  then_sweep console relink h3
  then_sweep console unlink h5
  echo 'log_max_size 77' >>etc/opensm.conf
  cp etc/real.conf edited
  exits 0 ibccsweep rollback site.yaml --yes
  has out 'Someone has edited'
  has out 'Gone since the deploy.*h5'
  has out 'New since the deploy.*h3'
  has etc/opensm.conf '^log_max_size 77$'
  lacks etc/opensm.conf 'cc_|congestion'
  cmp edited "$(grep -l cc_sw etc/*)"
  has <(ibccquery CongestionControlTable 5) 'CCTI_Limit:\.+0$'
  has <(ibccquery CACongestionSetting 4) 'Timer:\.+12$'
}

test_rollback_finds_ports_under_other_lids() {
  prepare
  exits 0 deploy a.conf
  ./site-opensm stop
  sed -i 's/^\(0x0*100005\) .*/\1 0x0014 0x0014/' "$OSM_CACHE_DIR/guid2lid"
  ./site-opensm restart
  eventually is_master
  exits 0 ibccsweep rollback site.yaml --yes
  has out 'another LID.*h3'
  has <(ibccquery CACongestionSetting 20) 'Timer:\.+15$'
}

test_settings_that_the_control_map_leaves_out_are_named() {
  prepare
  sed -i 's/^\(cc_sw_cong_setting_control_map\) .*/\1 0x01/' a.conf
  exits 0 deploy a.conf
  has out 'control maps leave out cc_sw_cong_setting_threshold'
}

test_a_standby_and_a_simulated_config_draw_warnings() {
  prepare
  start_standby 1
  eventually standby_is_ready
  printf '\n# ibccsweep numbers: simulated\n' >>a.conf
  exits 2 ibccsweep deploy a.conf --site site.yaml
  has err 'would undo this'
  has err 'only simulated'
}

test_rollback_starts_an_opensm_that_has_died() {
  prepare
  exits 0 deploy a.conf
  exits 0 deploy a.conf
  has out 'deployed already'
  ./site-opensm stop
  exits 0 ibccsweep rollback site.yaml --yes
  is_as_at_first h3
}
