#!/usr/bin/env bash
# DCQCN from a policy to the ports and back. Upstream's OpenSM runs, and the emulator's stand-in sets
# the ports as NVIDIA's would.
export fabric=dcqcn.topo

etc_state() { stat -c '%N %i %a %Y' etc/* && ls -A etc && cat etc/*; }

# probe: the raw answers of every port.
probe() {
  rm -f probe.txt
  ibccsweep doctor site.yaml --probe probe.txt >/dev/null 2>&1 || true
  sed -n '/^\[dcqcn\]/,$p' probe.txt
}

# The last byte of rpg_gd's field is byte 31 of the reaction point.
held_gd() { probe | sed -En 's/^([0-9]+) x adapter.*0xff21, modifier 0: .{62}(..).*/\1x\2/p' | xargs; }

# dcqcn_site SWITCH [KEYS]: a site whose own policy has been applied, and whose config then says SWITCH.
dcqcn_site() {
  mkdir etc
  sed 's/^ca_config_end/    rpg_gd: 9\n&/; /^ca_algo_import_start/,$d' "$PROJECT/tests/fuzz/samples/policy.conf" >etc/policy.conf
  printf 'sweep_interval 0\nmlnx_congestion_control 2\ncongestion_control_policy_file %s\n' "$PWD/etc/policy.conf" >etc/real.conf
  commands_site "${2:-}"
  if (($1 == 0)); then
    printf 'sweep_interval 0\nmlnx_congestion_control 0\ncongestion_control_policy_file (null)\n' >etc/real.conf
  fi
  etc_state >etc.before
  equal "$(held_gd)" 9x09
}

is_as_before() {
  etc_state | diff etc.before -
  equal "$(held_gd)" 9x09
}

test_a_campaign_is_applied_verified_and_restored() {
  local view
  dcqcn_site 2
  campaign site.yaml 'sweep: {rpg_gd: [10, 11]}' 'settings: {mark_min: 20kB}' 'baselines: [cc-off, current]' \
    'objective: {maximize: point}' "$(job 'ibccsweep doctor site.yaml --probe seen-{{point}}{{baseline}} || true')"
  exits 0 run
  equal "$(sql 'SELECT status, verified, count(*) FROM results GROUP BY 1, 2')" 'ok|1|4'
  has seen-0 '^9 x adapter.*0xff21, modifier 0: .{62}0a'
  has seen-1 '^9 x adapter.*0xff21, modifier 0: .{62}0b'
  has seen-1 '^2 x switch.*0xff09, modifier [0-9]+: .{8}00004e20'
  has seen-current '^9 x adapter.*0xff21, modifier 0: .{62}09'
  has seen-cc-off '^2 x switch.*0xff08, modifier 0: 00'
  is_as_before

  for view in 'list r' 'list r --json' 'show r 0' 'best r' 'export r' 'export r --format junit' 'compare r r' 'status r'; do
    # shellcheck disable=SC2086
    ibccsweep $view >shown 2>&1
    has shown 'stand-in'
  done
  has r/report.html stand-in
  has <(ibccsweep best r --json) '"stand_in": true'

  exits 0 ibccsweep best r --conf tuned.conf
  has tuned.conf "^congestion_control_policy_file $PWD/tuned.congestion_control_policy.conf$"
  equal "$(diff etc/policy.conf tuned.congestion_control_policy.conf | sed -n 's/^> *//p' | xargs)" \
    'rpg_gd: 11 min: 20000 min: 20000 min: 20000'
  has out '^-rpg_gd: 9$'
  has out '^\+rpg_gd: 11$'
}

# The site's config says "ignore", so putting it back would leave the trial's settings in force.
test_what_only_the_ports_held_is_back_after_sigkill() {
  dcqcn_site 0
  campaign site.yaml 'settings: {rpg_gd: 12}' 'baselines: []' "$(job 'touch sending; exec sleep 100')"
  start_run
  eventually test -f sending
  equal "$(held_gd)" 9x0c
  kill -KILL "${runner:?}"
  runner_exits 137
  eventually grep -q 'restored and verified' r/run.log
  is_as_before
}

test_ports_that_no_policy_can_restore_are_refused() {
  dcqcn_site 0
  console reset h3
  campaign site.yaml 'settings: {rpg_gd: 12}' "$(job true)"
  exits 2 run
  has err 'no policy could put back .* is 0 on h3'
  equal "$(held_gd)" '1x00 8x09'
  equal "$(cat site.actions)" restart
}

test_a_port_that_keeps_its_settings_spoils_the_trial() {
  dcqcn_site 2 'timeout: 3s'
  console refuse-sets h2 0x1c
  campaign site.yaml 'settings: {rpg_gd: 12}' 'baselines: []' "$(job 'touch ran')"
  exits 1 run --fail-fast
  has err 'h2 mlx5_0.*rpg_gd.*12.*9'
  absent ran
  is_as_before
}

test_a_device_that_answers_otherwise_is_named_with_the_ways_on() {
  dcqcn_site 2
  console other-modifiers s2
  console ppcc-only h4
  campaign site.yaml 'settings: {rpg_gd: 12}' 'baselines: []' "$(job true)"
  exits 2 run
  has err 'status 0x1c .* for the profiles \(0xFF09\) from s2.*read_back'
  exits 1 ibccsweep doctor site.yaml
  has out 'asked for DCQCN.*1 adapter port: only PPCC'
  has <(probe) '^1 x switch 0x2c9:0xd2f2, attribute 0xff09, .*status 0x1c'
  lacks probe.txt 'mlx5|h4|10000[89]|0x0*20000'

  sed -i 's/control: commands/&, read_back: none/' site.yaml
  exits 0 run
  equal "$(sql 'SELECT status, verified FROM results')" 'ok|0'
  etc_state | diff etc.before -
}

test_a_switch_may_round_its_sizes() {
  dcqcn_site 2
  console kilobyte-sizes s1
  campaign site.yaml 'settings: {mark_min: 20kB, mark_max: 2MiB}' 'baselines: []' "$(job true)"
  exits 0 run
  console byte-sizes s2
  rm -r r
  exits 2 run
  has err 'mark_max of 1 MiB or more does not fit into s2'
}

test_per_port_keys_come_from_opensms_cache_and_stay_secret() {
  dcqcn_site 2
  echo 'cc_key_enable 2' >>etc/real.conf
  console cckey h2 0x5ec2e75ec2e7
  campaign site.yaml 'settings: {rpg_gd: 12}' 'baselines: []' "$(job true)"
  exits 2 run
  has err guid2cckey
  echo '0x0000000000100005 0x00005ec2e75ec2e7' >"$OSM_CACHE_DIR/guid2cckey"
  exits 0 run
  equal "$(sql 'SELECT status, verified FROM results')" 'ok|1'
  probe >/dev/null
  lacks r 5ec2e7
  lacks probe.txt 5ec2e7
}

test_ibdiagnets_file_can_take_the_place_of_our_gets() {
  dcqcn_site 2 'timeout: 2s, read_back: {command: [sh, -c, "cp ../../../dump.csv cc.csv"], file: cc.csv}'
  sed -i 's/kind: hardware/&, exempt: [s2, "h[2-9]"]/' site.yaml
  sed 's/51201,409601,99,51202,409602,98/51200,409600,100,51200,409600,100/'     "$PROJECT/tests/fuzz/samples/ibdiagnet2.db_csv" | grep -v '^0x0*200000,2,' >dump.csv
  campaign site.yaml 'sweep: {rpg_gd: [11, 12]}' 'baselines: []' 'search: {seed: 1}' "$(job true)"
  exits 1 run
  exits 1 run # a point that cannot be applied now waits for the others
  equal "$(sql 'SELECT DISTINCT point, status, verified FROM results ORDER BY point')" '0|ok|1 1|not-applied|0'
  has err 'h1 mlx5_0.*rpg_gd.*12.*11'
}

# A stand-in for ibdiagnet. Its counters rise for as long as the file `marking` exists.
counting_ibdiagnet() {
  mkdir bin
  echo 0 >count
  cat >bin/ibdiagnet <<SCRIPT
#!/bin/sh
test "\$1" = --congestion_counters || exit
count=\$(cat $PWD/count)
if test -e $PWD/marking; then echo \$((count += 1000)) >$PWD/count; fi
printf '%s\n' START_CC_HCA_STATISTICS_QUERY NodeGUID,PortGUID,portNum,cnp_handled,marked_packets \
  0x100002,0x100003,1,\$count,0 0x10000a,0x10000b,1,0,\$count END_CC_HCA_STATISTICS_QUERY >"\$3/ibdiagnet2.db_csv"
SCRIPT
  chmod +x bin/ibdiagnet
  PATH=$PWD/bin:$PATH
}

test_a_quiet_fabric_is_clear_only_if_ibdiagnets_counters_say_so() {
  dcqcn_site 2
  traffic slowed 'trickle: {from: h1, to: h5, pause: 100us}'
  play slowed
  exits 0 ibccsweep hotspots site.yaml --for 500ms --json
  equal "$(field 'j["state"], j["cc"]["is_unseen"]')" 'unknown True'
  has out 'ibdiagnet is not installed'

  counting_ibdiagnet
  exits 0 ibccsweep hotspots site.yaml --for 500ms --json
  has out '"state": "clear"'
  touch marking
  exits 0 ibccsweep hotspots site.yaml --for 500ms --json
  equal "$(field 'j["state"], j["cc"]["slowed"], j["cc"]["marked"], j["episodes"][0]["roots"][0]["cause"]')" 'congested h1 h5 marking'

  campaign site.yaml 'sweep: {var_acts: [touch, rm]}' 'settings: {rpg_gd: 10}' 'baselines: []' "$(job 'touch marking; {{var_acts}} marking')"
  exits 0 run
  equal "$(sql 'SELECT var_acts, fabric_cc_acted, fabric_notice_packets FROM results ORDER BY 1')" 'rm|0.0|0.0 touch|1.0|1000.0'
}

test_an_emulated_site_gives_the_numbers_of_the_model() {
  local kind
  for kind in model emulated; do
    campaign "{fabric: {kind: $kind, topology: dcqcn.topo, simulate: 4ms}}" 'sweep: {mark_percent: [50, 100]}'       'workloads: [{name: w, pattern: victim}]'
    exits 0 env -u IBCCSWEEP_EMULATED ibccsweep run c.yaml -o $kind
    sqlite3 $kind/index.db 'SELECT point, w_victim_gbps, w_victim_marks FROM results ORDER BY 1' >$kind.txt
  done
  equal "$(cut -d'|' -f2 model.txt | sort -u | wc -l)" 3
  diff model.txt emulated.txt
}

test_real_policies_change_only_where_they_are_swept() {
  local corpus=$PROJECT/../shared/corpus/nvidia name
  needs_corpus "$corpus"
  for name in mail web; do
    campaign "{fabric: {kind: model, topology: dcqcn.topo}, subnet_manager: {base_policy: $corpus/policy-$name.conf}}"       'sweep: {rpg_ai_rate: [77], mark_percent: [3]}'
    exits 0 ibccsweep generate c.yaml --base "$corpus/opensm-cc-off.conf" -o $name
    equal "$(diff "$corpus/policy-$name.conf" $name/conf/opensm_cc0.congestion_control_policy.conf | sed -n 's/^>//p' | xargs)"       'rpg_ai_rate: 77 percent: 3 percent: 3 percent: 3'
    equal "$(diff "$corpus/opensm-cc-off.conf" $name/conf/opensm_cc0.conf | grep -c '^>')" 2
  done
}

test_a_policy_is_deployed_inspected_and_rolled_back() {
  dcqcn_site 2
  campaign site.yaml 'sweep: {rpg_gd: [10, 11]}' 'baselines: []' 'objective: {maximize: point}' "$(job true)"
  exits 0 run
  exits 0 ibccsweep best r --conf tuned.conf
  exits 0 ibccsweep inspect site.yaml
  exits 1 ibccsweep inspect site.yaml --against tuned.conf
  has out 'rpg_gd.*11.*9'
  exits 0 ibccsweep deploy tuned.conf --site site.yaml --yes
  has err stand-in
  rm tuned.*
  equal "$(held_gd)" 9x0b
  exits 0 ibccsweep inspect site.yaml
  console reset "$(ibstat -p)"
  exits 1 ibccsweep inspect site.yaml
  exits 0 ibccsweep rollback site.yaml --yes
  diff <(grep -v "^'" etc.before) <(etc_state | grep -v "^'") # all but inodes and times
  equal "$(held_gd)" 9x09
}
