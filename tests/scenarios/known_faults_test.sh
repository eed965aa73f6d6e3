#!/usr/bin/env bash
# The scripts of tests/faults-1.1, and the rows of its manifest that are about `tune` and the model.

known=$PROJECT/tests/faults-1.1

# The scripts make their own emulators and state directories.
passes() { exits 0 bash "$known/scripts/$1.sh"; }

test_deploy_takes_another_runs_policy() { passes deploy-takes-another-runs-policy; }
test_deploy_turns_on_ignored_options() { passes deploy-turns-on-ignored-options; }
test_empty_policy_deploys_nothing() { passes empty-policy-deploys-nothing; }
test_inspect_blind_to_grouped_fields() { passes inspect-blind-to-grouped-fields; }
test_rollback_refuses_a_broken_config() { passes rollback-refuses-a-broken-config; }
test_site_with_yaml_anchors() { passes site-with-yaml-anchors; }
test_symlink_change_hides_the_deploy() { passes symlink-change-hides-the-deploy; }
test_tune_invents_todays_settings() { passes tune-invents-todays-settings; }
test_two_subnets_share_one_undo_stack() { passes two-subnets-share-one-undo-stack; }

# assumes PATTERN ARGUMENT...: whether `tune` says so before it has searched.
assumes() {
  rm -rf r
  exits 0 ibccsweep tune "${@:2}" -o r --budget 10 --for 1ms --json
  has out "$1"
}

test_edr_switches_are_known_without_a_device_id() {
  assumes '"verdict": "Keep what you have\. 3 switches cannot mark' "$known/edr-iblinkinfo.txt"
  sed -E 's/MF0;([a-z0-9]+):MSB7700\/U1/\1/' "$known/edr-iblinkinfo.txt" >renamed.txt
  assumes 'cannot mark.*by their links' renamed.txt
  assumes 'All switches mark packets, as --mechanism asks' renamed.txt --mechanism standard
  has r/model.yaml 'all_switches_mark: true'
}

test_edr_leaves_do_not_mark_in_the_model() {
  local all
  assumes '2 switches cannot mark.*leaf1.*leaf2' "$known/edr-leaves-hdr-spine.topo"
  for all in false true; do
    rm -r r
    campaign "{fabric: {kind: model, topology: $known/edr-leaves-hdr-spine.topo, routes: minhop, simulate: 1ms, model: {all_switches_mark: $all}}}" \
      'settings: {mark_min: 1kB}' 'baselines: []' 'workloads: [{name: w, flows: {f: {from: [n01, n02], to: n03}}}]'
    exits 0 run
    sql 'SELECT w_f_marks > 0 FROM results' >>marked
  done
  equal "$(xargs <marked)" '0 1'
}

test_routing_follows_the_switches_and_the_config() {
  local tree='{fat_tree: {radix: 4, speed: HDR}}'
  assumes 'Routing is adaptive' "$known/hdr-iblinkinfo.txt"
  assumes 'Routing is adaptive' "$tree" --base "$known/nvidia-no-engine.conf"
  assumes 'Routes are static, because ar_sl_mask' "$tree" --base "$known/adaptive-not-on-sl0.conf"

  rm -r r
  campaign "{fabric: {kind: model, topology: $tree, routes: minhop, simulate: 100us}, subnet_manager: {base_config: $known/nvidia-no-engine.conf}}" \
    'settings: {mark_percent: 50}' 'workloads: [{name: w, pattern: incast}]'
  exits 0 ibccsweep doctor c.yaml
  has out 'routing +ok +Routing is adaptive'
  exits 0 run
  has r/index.jsonl 'adaptive routing'
}

test_victims_are_sought_along_adaptive_routes_and_across_rails() {
  assumes '"finished": false' "$known/two-leaves-full-bisection.topo"
  assumes '"finished": false' "$known/rails-one-unit.topo"
  has out '6 hosts on 4 switches can send from 24 adapters'
}

test_planes_are_not_rails() {
  assumes 'Only one plane is modelled' "$known/xdr-four-planes.topo"
  has out 'Routing is adaptive'
  lacks out rails
}

test_a_host_name_may_start_with_a_digit() {
  assumes '3 hosts on [0-9] switch' "$known/hosts-start-with-digit.topo"
  has out '3 hosts have several'
}

test_tune_takes_the_base_file_as_opensm_does() {
  printf 'congestion_control true\ncc_sw_cong_setting_threshold 15\nqos true\n' >base.conf
  exits 0 ibccsweep tune two-switch.topo --base base.conf -o r --budget 10 --tolerate 95% --quiet
  has err 'base.conf:1: OpenSM reads congestion_control true as FALSE'
  has r/tune.json 'base.conf:3: OpenSM reads qos true as FALSE'
  has r/tuned.conf '^qos true$'
  has <(ibccsweep show r current) 'threshold +0'
}

test_a_policy_that_imports_ppcc_is_not_taken_for_dcqcn() {
  cat "$PROJECT/tests/releases/1.1.0/dcqcn/policy.conf" "$known/ppcc-policy.conf" >policy.conf
  printf 'mlnx_congestion_control 2\ncongestion_control_policy_file %s\n' "$PWD/policy.conf" >rehearsal-opensm.conf
  exits 2 ibccsweep tune dcqcn.topo --base rehearsal-opensm.conf -o r
  has err 'may run PPCC'
  absent r
  campaign rehearsal.yaml 'sweep: {rpg_ai_rate: [5, 50]}' "$(job true)"
  sed 's/rpg_ai_rate/mark_percent/' c.yaml >switches.yaml
  exits 0 ibccsweep emulate dcqcn.topo -- sh -ec '
    sh rehearsal-opensm.sh restart
    ibccsweep inspect rehearsal.yaml >inspected
    ibccsweep inspect rehearsal.yaml --json >inspected.json
    ! ibccsweep run c.yaml -o refused --yes 2>refusal
    ibccsweep run switches.yaml -o r --yes'
  has inspected 'may run PPCC'
  lacks inspected 'Every port matches'
  has inspected.json '"state": "uncertain"'
  has refusal 'may run PPCC.*rpg_ai_rate may have no effect'
  has err 'may run PPCC'
  equal "$(sql 'SELECT DISTINCT verified FROM results WHERE point IS NOT NULL')" 0
}
