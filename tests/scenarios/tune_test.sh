#!/usr/bin/env bash
# From a dump to a recommendation, and what the model has for that.

# answer EXPRESSION: Python, over r/tune.json as `a`.
answer() { python3 -c "import json; a = json.load(open('r/tune.json')); print($1)"; }

# With this, CC has a gain that passes, and the search is short.
generous=(--tolerate 95% --budget 10)
checkpoint=(--traffic "$PROJECT/configs/checkpoint-traffic.yaml" --storage h5 --budget 10)

frees_a_victim_within_the_tolerance() {
  exits 0 ibccsweep tune "$3" -o r --mechanism "$1" "${generous[@]}"
  has <(head -n 1 out) '^Try r/tuned.conf: in the model, a flow beside a hotspot'
  has out 'has not been checked against'
  equal "$(answer 'a["remedy"], max(each["gain"] for each in a["scenarios"] if each["target"]) >= 1')" 'tuned-cc True'
  equal "$(answer '0 < a["worst_loss"] <= 0.95, a["worst_loss"] == a["options"][1]["worst_loss"]')" 'True True'
  equal "$(answer 'len({each["name"] for each in a["scenarios"] + a["checks"]}) == len(a["scenarios"] + a["checks"])')" True
  equal "$(answer 'all(each["meaning"] for each in a["changes"]), any(each["outside_real_policies"] for each in a["changes"])')" 'True True'
  has r/tuned.conf "$2"
  has r/tuned.conf '^# ibccsweep numbers: simulated'
}

test_standard_cc() {
  frees_a_victim_within_the_tolerance standard '^congestion_control TRUE' two-switch.topo
  # The same command again simulates nothing, and another fabric is refused.
  cp out first && cp r/simulations.txt simulated
  exits 0 ibccsweep tune two-switch.topo -o r --mechanism standard "${generous[@]}"
  diff first out
  cmp simulated r/simulations.txt
  exits 2 ibccsweep tune dcqcn.topo -o r --mechanism standard "${generous[@]}"
  has err 'another fabric'
}

test_dcqcn() { frees_a_victim_within_the_tolerance dcqcn '^mlnx_congestion_control 2' dcqcn.topo; }

test_what_release_1_1_0_recommended_is_shown_to_harm() {
  sed "s|\.\./\.\./\.\./campaigns/||; s/^workloads:/objective: {maximize: promised_victim_gbps}\n&/; /name: ranks/,\$d" \
    "$PROJECT/tests/faults-1.1/harm/standard.yaml" >c.yaml
  exits 0 run
  exits 0 ibccsweep best r --conf old.conf
  rm -r r
  exits 0 ibccsweep tune two-switch.topo -o r --budget 10 --against old.conf
  equal "$(answer '[(each["name"], each["gain"] > 0.3, each["worst_loss"] > 0.1) for each in a["options"] if each["remedy"] == "against"]')" \
    "[('the CC of old.conf', True, True)]"
  equal "$(answer 'a["worst_loss"] <= 0.03')" True
}

test_a_checkpoint_beside_a_job_gets_a_service_level() {
  exits 0 ibccsweep tune two-switch.topo -o r "${checkpoint[@]}"
  equal "$(answer 'a["recommendation"], a["remedy"], [each["name"] for each in a["scenarios"][:2]]')" \
    "try service-level ['evening_job', 'evening_checkpoint']"
  equal "$(answer 'a["scenarios"][0]["before"] > 5 * a["scenarios"][0]["after"], a["scenarios"][1]["gain"] > -0.01')" 'True True'
  equal "$(answer '[(each["before"], each["after"]) for each in a["changes"] if each["name"] == "qos"]')" "[(None, 'TRUE')]"
  has r/tuned.qos_policy.conf 'any, target-port-guid 0x0*100009 : 1'
  has out 'MPI and NCCL'
  lacks r/tuned.conf '^cc_'
  cp r/tune.json finished.json
  exits 0 ibccsweep tune two-switch.topo -o r "${checkpoint[@]}" --for 1ms
  cmp finished.json r/tune.json
  exits 0 ibccsweep tune two-switch.topo -o lonely "${checkpoint[@]}" --hosts h1
  has out 'fewer than two hosts that run jobs'
}

test_a_file_of_traffic_may_be_any_campaign_and_is_checked() {
  campaign model.yaml 'sweep: {threshold: [3], var_size: [1MiB, 2MiB]}' 'workloads:' '- {name: own, command: [echo, "{{threshold}}"]}' \
    '- {name: job, flows: {ring: {collective: allreduce, hosts: "h1,h4", size: "{{var_size}}"}}}' \
    '- {name: load, alongside: job, flows: {ring: {from: "h[2-3]", to: h5}}}'
  exits 0 ibccsweep tune two-switch.topo -o r --traffic c.yaml --budget 10
  has err 'commands, which .tune. does not run: own'
  equal "$(answer '[each["name"] for each in a["scenarios"] if each["target"]]')" "['job_ring', 'load_ring']"
  sed 's/{name: job,/{name: job, alongside: load,/' c.yaml >circle.yaml
  exits 2 ibccsweep tune two-switch.topo -o other --traffic circle.yaml
  has err 'not itself alongside another'
  sed -i 's/h1,h4/h1,h44/' c.yaml
  exits 2 ibccsweep tune two-switch.topo -o other --traffic c.yaml
  has err '^c.yaml:[0-9]+:.*h44'
  exits 2 ibccsweep tune two-switch.topo -o other --traffic model.yaml
  has err 'needs the key workloads'
  exits 2 ibccsweep tune two-switch.topo -o other --storage oss1
  absent other
}

test_a_model_site_replaces_the_guesses() {
  echo '{fabric: {kind: model, topology: two-switch.topo, model: {buffer: 64KiB, threshold_scale: 1, receive_gbps: 12}}, storage: h5}' >told.yaml
  exits 0 ibccsweep tune told.yaml -o r --budget 10
  has r/tune.json '64 KiB of buffer, as the site says'
  lacks r/tune.json '"with"'
  equal "$(answer 'round(a["scenarios"][1]["before"]), [each["remedy"] for each in a["options"]].count("service-level") > 0')" '12 True'
}

test_a_directory_resumes_only_the_same_request_and_stays_whole() {
  echo 'sm_priority 5' >base.conf
  local tune=(ibccsweep tune two-switch.topo -o r --base base.conf) change
  exits 0 "${tune[@]}" --budget 10
  cp -r r before
  for change in '--tolerate 5%' '--hosts h[1-3]' '--mechanism dcqcn' '--against base.conf' "--traffic ${checkpoint[1]}"; do
    exits 2 "${tune[@]}" --budget 10 "${change% *}" "${change#* }"
    has err "holds a tuning .*$(echo "$change" | grep -oE '[a-z]{5,}' | head -n 1)"
  done
  exits 2 "${tune[@]}" --budget 11
  has err 'another --budget'
  echo 'congestion_control TRUE' >>base.conf
  exits 2 "${tune[@]}" --budget 10
  has err 'other CC settings'
  diff -r before r
}

test_present_settings_that_are_worse_than_none_are_turned_off() {
  campaign model.yaml 'settings: {threshold: 15, marking_rate: 0, packet_size: 0, ccti_timer: 20000, cct: mellanox-default}' \
    "$(job true)" 'objective: {maximize: threshold}'
  exits 0 run
  exits 0 ibccsweep best r --conf bad.conf --force
  rm -r r
  exits 0 ibccsweep tune two-switch.topo -o r --budget 10 --base bad.conf
  equal "$(answer 'a["recommendation"], a["remedy"], a["worst_loss"]')" 'try cc-off 0.0'
  has out "Today's CC is worse than none"
  has r/tuned.conf '^cc_sw_cong_setting_threshold 0x0*$'
}

test_running_it_again_keeps_edits_by_hand() {
  exits 0 ibccsweep tune dcqcn.topo -o r "${generous[@]}"
  echo '# approved by the change board' | tee -a r/tuned.conf r/tuned.congestion_control_policy.conf >>r/campaign.yaml
  cp -r r edited
  exits 0 ibccsweep tune dcqcn.topo -o r "${generous[@]}"
  has err 'r/tuned.conf is not as .tune. would write it'
  cmp edited/tuned.conf r/tuned.conf
  cmp edited/tuned.congestion_control_policy.conf r/tuned.congestion_control_policy.conf
  cmp edited/campaign.yaml r/campaign.yaml.edited-*
}

test_the_next_command_can_be_pasted() {
  exits 0 ibccsweep tune two-switch.topo -o "it's \$here" "${generous[@]}"
  equal "$(bash -c "printf '%s|' $(sed -n 's/^Next: //p' out)")" "ibccsweep|tune|site.yaml|-o|it's \$here-measured|--tolerate|95%|--budget|10|"
  exits 0 ibccsweep best "it's \$here" --conf other.conf
  has out 'need not be what .tune. recommends'
}

test_a_tuning_that_ran_out_of_time_or_was_torn_goes_on() {
  exits 0 ibccsweep tune two-switch.topo -o r "${checkpoint[@]}" --for 500ms
  equal "$(answer 'a["recommendation"], a["finished"]')" 'keep False'
  absent r/tuned.conf
  truncate -s -20 r/simulations.txt
  exits 0 ibccsweep tune two-switch.topo -o r "${checkpoint[@]}"
  exits 0 taskset -c 0 ibccsweep tune two-switch.topo -o unbroken "${checkpoint[@]}"
  diff <(sed -E 's|([ "/])r([/-])|\1unbroken\2|' r/tune.json) unbroken/tune.json
}

test_fabrics_without_a_victim_get_a_reason() {
  exits 0 ibccsweep tune '{fat_tree: {radix: 8, levels: 1}}' -o r
  has out '^Keep what you have.*one switch'
  absent r/tuned.conf
  exits 0 ibccsweep tune two-switch.topo --hosts h1 -o one
  has out '^Keep what you have.*fewer than two hosts'
  grep -v '^\[[0-9]*\].*"S-.*"\[[0-9]*\].*# "s[12]"' two-switch.topo >islands.topo
  exits 0 ibccsweep tune islands.topo -o islands
  has out 'no cable between them'
  exits 2 ibccsweep tune two-switch.topo --hosts h9 -o none
  has err h9
  absent none
}

test_init_writes_a_campaign_for_a_dump() {
  exits 2 ibccsweep init victim --storage h5 -o own
  exits 0 ibccsweep init two-switch.topo --mechanism dcqcn -o own
  sed -i 's/budget: 150/budget: 12/' own/campaign.yaml
  exits 0 ibccsweep plan own/campaign.yaml
  has out 'hotspot4 .*simulating'
  exits 0 ibccsweep run own/campaign.yaml -o r
  # A point that has broken a constraint is spared the other scenarios.
  equal "$(sql 'SELECT count(DISTINCT n) > 1 FROM (SELECT count(*) n FROM metrics GROUP BY trial)')" 1
}

test_plan_counts_the_time_that_a_search_takes_to_choose() {
  local method
  for method in random adaptive; do
    campaign model.yaml 'sweep: {ccti_timer: {from: 1, to: 500}}' "$(job true)" 'objective: {maximize: ccti_timer}' \
      "search: {method: $method, budget: 100, confirm: 0}"
    ibccsweep plan c.yaml --json | python3 -c 'import json, sys; print(round(json.load(sys.stdin)["estimated_seconds"], 1))' >>seen
  done
  equal "$(xargs <seen)" '0.1 1.6'
}

test_best_leaves_what_tune_measured_to_tune() {
  campaign model.yaml 'sweep: {threshold: [3, 9]}' "$(job true)" 'objective: {maximize: threshold}'
  exits 0 run
  touch r/request.txt # An interrupted tune has this file, and no tune.json yet.
  exits 1 ibccsweep best r --snippet
  exits 1 ibccsweep best r --conf other.conf
  has err 'judges these measurements'
  absent other.conf
  exits 0 ibccsweep best r --conf other.conf --force
}

test_best_refuses_to_write_a_loser() {
  campaign model.yaml 'settings: {threshold: 15, marking_rate: 0, ccti_timer: 8192, cct: mellanox-default}' \
    'workloads: [{name: w, pattern: incast, hosts: "h[1-7]"}]' 'objective: {maximize: w_flows_gbps}'
  exits 0 run
  exits 1 ibccsweep best r --conf loser.conf
  absent loser.conf
  exits 0 ibccsweep best r --conf loser.conf --force
  has loser.conf '^congestion_control TRUE'
}

# simulate FABRIC_KEYS WORKLOAD...: with CC off, on a fat tree of 32 EDR hosts.
simulate() {
  rm -rf r
  campaign "{fabric: {kind: model, topology: ${topology:-{fat_tree: {radix: 8\}\}}, routes: minhop, $1}}" \
    'settings: {threshold: 0}' 'baselines: []' 'workloads:' "${@:2}"
  exits 0 run
}

test_an_allreduce_takes_what_its_ring_needs_and_longer_beside_an_incast() {
  local ring='ring: {collective: allreduce, hosts: "h[1,5,9,13]", size: 1MiB}'
  simulate 'simulate: 5ms' "- {name: a, flows: {$ring}}" \
    "- {name: b, flows: {$ring, hot: {from: 'h[2-4,10-12,14-32]', to: h5}}}"
  # Six steps of a quarter MiB at 99.4 Gb/s, each with a round trip of about 3 us.
  equal "$(sql 'SELECT a_ring_time_us BETWEEN 135 AND 150, b_ring_time_us > 2 * a_ring_time_us FROM results')" '1|1'
}

test_a_pause_sets_the_share_of_time_that_a_flow_sends() {
  # A MiB takes 84 us.
  simulate 'simulate: 100ms' '- {name: w, flows: {bursts: {from: h1, to: h5, size: 1MiB, pause: 252us}}}'
  equal "$(sql 'SELECT w_bursts_gbps BETWEEN 22 AND 28, w_bursts_time_us BETWEEN 84 AND 88 FROM results')" '1|1'
}

test_random_pauses_alone_do_not_make_a_trial_unsettled() {
  campaign '{fabric: {kind: model, topology: two-switch.topo, simulate: 120ms}}' 'settings: {threshold: 0}' \
    'baselines: []' 'repeats: 20' 'workloads: [{name: w, flows: {f: {from: h1, to: h4, size: 256KiB, pause: 500us}}}]'
  exits 0 run
  equal "$(sql 'SELECT sum(w_settled) FROM results')" 20.0
}

test_adaptive_routing_spreads_flows_that_static_routes_put_on_one_link() {
  local flows='flows: {f: {from: "h[1-4]", to: "h[5,9,13,17]", pairing: in-order}}'
  simulate 'simulate: 2ms' "- {name: fixed, $flows}" "- {name: free, $flows, model: {routing: adaptive}}"
  equal "$(sql 'SELECT fixed_f_gbps < 101, free_f_gbps > 380 FROM results')" '1|1'
}

test_rails_add_up() {
  local topology=rails.topo
  sed 's/h2 mlx4_0/h1 mlx4_1/; s/h5 mlx4_0/h4 mlx4_1/' two-switch.topo >rails.topo
  simulate 'simulate: 5ms' '- {name: w, flows: {f: {from: h1, to: h4}}}' '- {name: v, flows: {f: {from: h1, to: h4, rails: 2}}}'
  equal "$(sql 'SELECT round(v_f_gbps / w_f_gbps, 1) FROM results')" 2.0
}

test_a_trial_runs_until_it_is_steady() {
  local time
  for time in 10ms '{from: 10ms, to: 640ms}'; do
    campaign "{fabric: {kind: model, topology: two-switch.topo, simulate: $time}}" 'baselines: []' \
      'settings: {cct: simula-optimal, ccti_timer: 256, marking_rate: 15}' \
      'workloads: [{name: w, flows: {victim: {from: h1, to: h4}, hot: {from: [h2, h3, h6, h7], to: h5}}}]'
    exits 0 run
    sql 'SELECT w_victim_gbps > 8, w_settled FROM results' >>seen
    rm -r r
  done
  equal "$(xargs <seen)" '0|0.0 1|1.0'
}
