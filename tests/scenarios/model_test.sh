#!/usr/bin/env bash
# Campaigns on the packet model, with routes from real OpenSM.

HOTSPOT='workloads: [{name: w, flows: {victim: {from: h1, to: h4}, contributors: {from: [h2, h3, h6, h7], to: h5}}}]'
SWEEP='sweep: {threshold: [0, 9, 15], ccti_timer: [4, 16, 64], marking_rate: [0, 4]}'
GOAL='objective: {maximize: "min(victim_gbps, 4 * contributors_min_gbps) - baseline_victim_gbps"}'

# numbers DIR: all that a run has measured, without what depends on its order or its time.
numbers() {
  sqlite3 "$1/index.db" 'select point, baseline, repeat, status, score, name, value
    from trials join metrics using (trial) order by 1, 2, 3, name'
}

test_llnl_grid_frees_the_victim_and_shows_overthrottling() {
  exits 0 ibccsweep run "$PROJECT/experiments/llnl-grid.yaml" -o r --quiet
  has out '^2,809 of 2,809 trials done: 2,809 ok; [0-9,]+ had not settled'
  has err 'ranks candidates, and does not predict a fabric'
  # A host's link carries 16 Gb/s.
  equal "$(sql 'select hotspot_victim_gbps >= 0.95 * 16, hotspot_contributors_fairness >= 0.98,
    hotspot_contributors_gbps >= 0.9 * 16, hotspot_settled from results order by score desc limit 1')" '1|1|1|1.0'
  equal "$(sql "select hotspot_contributors_gbps < 8, hotspot_settled from results
    where threshold = 15 and marking_rate = 0 and ccti_timer = 8192 and cct = 'mellanox-default'")" '1|0.0'
  equal "$(sql "select sender, round(6 * gbps / 16), abs(6 * gbps / 16 / round(6 * gbps / 16) - 1) < 0.02
    from flows where trial = 1")" 'h1|1.0|1 h2|1.0|1 h3|1.0|1 h6|2.0|1 h7|2.0|1'

  local command
  for command in 'list r --top 1 --sort victim_gbps' 'show r 7' 'export r' "plan $PROJECT/experiments/llnl-grid.yaml"; do
    # shellcheck disable=SC2086 # several words
    has <(ibccsweep $command 2>&1) 'has not been checked against hardware'
  done
  has r/trials/000002/hotspot.out 'does not predict a fabric'
  has <(ibccsweep parse flows r/trials/000002/hotspot.out) '"notice": .*does not predict a fabric'
}

test_a_flat_rate_under_a_rising_index_has_not_settled() {
  local settings='settings: {cct: simula-optimal, ccti_timer: 256, marking_rate: 15}' time
  for time in 10ms 400ms; do
    campaign "{fabric: {kind: model, topology: two-switch.topo, simulate: $time}}" "$settings" "$HOTSPOT" 'baselines: []'
    exits 0 run
    sql 'select w_victim_gbps > 8, w_settled from results' >>seen
    rm -r r
  done
  equal "$(paste -sd ' ' seen)" '0|0.0 1|1.0'
}

test_threads_and_shards_change_no_number() {
  campaign model.yaml "$SWEEP" "$HOTSPOT" "$GOAL" 'repeats: 2'
  exits 0 run --jobs 1
  exits 0 ibccsweep run c.yaml -o threads --jobs 5
  equal "$(numbers threads)" "$(numbers r)"
  equal "$(sql 'select count(distinct w_contributors_marks) from results where point = 17')" 2

  local n
  for n in 0 1 2; do exits 0 ibccsweep run c.yaml -o "s/$n" --shard "$n/3"; done
  has out '^14 of 14 trials done'
  exits 0 ibccsweep merge s/* -o merged
  has out '^38 of 38 trials done: 38 ok'
  equal "$(numbers merged)" "$(numbers r)"
  exits 0 ibccsweep reparse merged c.yaml
  equal "$(numbers merged)" "$(numbers r)"

  exits 0 ibccsweep merge s/0 s/2 -o part
  has err 'some trials are in none of these'
  exits 0 ibccsweep run c.yaml -o part
  equal "$(numbers part)" "$(numbers r)"
}

test_merge_refuses_two_kinds_of_fabric() {
  campaign model.yaml 'sweep: {threshold: [1, 2]}' "$(job true)"
  exits 0 run --shard 1/2
  exits 0 ibccsweep run c.yaml -o other --shard 2/2
  sed -i '/"trial":/s/"fabric":"model"/"fabric":"hardware"/' other/index.jsonl
  exits 2 ibccsweep merge r other -o merged
  has err 'other holds hardware trials, and r model ones'
}

test_merge_refuses_what_does_not_belong_together() {
  campaign model.yaml 'sweep: {threshold: [1]}' "$HOTSPOT"
  exits 0 run --shard 1/2
  exits 0 ibccsweep run c.yaml -o empty --shard 2/2
  exits 0 ibccsweep merge empty r -o both
  has out '^2 of 2 trials done'
  exits 2 ibccsweep merge r empty -o both
  has err 'both exists already'
  exits 2 ibccsweep merge r ./r -o x
  has err 'named twice'
  campaign model.yaml 'sweep: {threshold: [2]}' 'settings: {marking_rate: 7}' "$HOTSPOT"
  exits 0 ibccsweep run c.yaml -o other
  exits 2 ibccsweep merge r other -o x
  has err 'settings.marking_rate: 1, and 7'
  has err 'the axes have other values'
  absent x
  exits 2 run --shard 3/2
}

test_the_best_points_are_tried_again_on_real_opensm() {
  campaign model.yaml "$SWEEP" "$HOTSPOT" "$GOAL"
  exits 0 ibccsweep run c.yaml -o screen
  exits 0 run --site emulated.yaml --from screen --top 3
  has out '^4 of 4 trials done'
  local best='select point, score from results where point is not null order by score desc, point limit 3'
  equal "$(sql "$best")" "$(sqlite3 screen/index.db "$best" | paste -sd ' ')"
  equal "$(sql 'select distinct fabric, verified from trials')" 'emulated|1'
  exits 0 run --site emulated.yaml --from screen --top 4
  has out '^5 of 5 trials done'

  # Points are matched by their values, and not by their numbers.
  campaign model.yaml 'sweep: {marking_rate: [4, 0], ccti_timer: [64, 4, 16], threshold: [15, 9, 0]}' "$HOTSPOT" "$GOAL"
  exits 0 ibccsweep run c.yaml -o turned --from screen --top 1
  best='select threshold, ccti_timer, marking_rate, score from results order by score desc limit 1'
  equal "$(sqlite3 turned/index.db "$best")" "$(sql "$best")"
  campaign model.yaml 'sweep: {threshold: [1], ccti_timer: [4, 16, 64], marking_rate: [0, 4]}' "$HOTSPOT"
  exits 2 ibccsweep run c.yaml -o x --from screen
  has err 'has threshold=[0-9]+, which this sweep lacks'
}

test_an_emulated_fabric_gives_the_model_what_it_holds() {
  # h1 is exempt, so it never gets the settings, although the campaign has them for all.
  campaign '{fabric: {kind: emulated, topology: two-switch.topo, exempt: [h1]}, subnet_manager: {apply: direct}}' \
    'baselines: []' 'settings: {ccti_min: 3}' 'workloads: [{name: w, flows: {a: {from: h1, to: h2}, b: {from: h4, to: h5}}}]'
  exits 0 run
  equal "$(sql 'select round(w_a_gbps), round(w_b_gbps) from results')" '16.0|4.0'
}

test_routing_engines_are_swept_with_one_opensm_each() {
  campaign '{fabric: {kind: model, topology: {fat_tree: {radix: 4, levels: 3}}, simulate: 1ms}}' 'baselines: []' \
    'sweep: {opensm_routing_engine: [ftree, dor, torus-2QoS], threshold: [0, 1], trigger_threshold: [0, 1]}' \
    'workloads: [{name: w, pattern: permutation}]'
  exits 0 run
  equal "$(grep -c 'info: routing .* with OpenSM' err)" 3
  equal "$(sql 'select count(distinct w_flows_gbps) > 1 from results where threshold = 0')" 1
  has err 'could not route this fabric with torus-2QoS'
  has err 'trigger_threshold is swept, but the packet model ignores it'
}

test_dumped_tables_give_the_same_as_opensm() {
  local fabric='kind: model, topology: tree.topo, simulate: 1ms' work='workloads: [{name: w, pattern: all-to-all}]'
  # shellcheck disable=SC2016
  ibccsweep emulate '{fat_tree: {radix: 4, levels: 2}}' -- sh -c 'opensm --once -D 0x43 -f log >/dev/null
    cp "$OSM_TMP_DIR/opensm-lfts.dump" .; ibnetdiscover >tree.topo; dump_fts >fts; mkdir each
    for lid in $(ibswitches | sed "s/.* lid \([0-9]*\) .*/\1/"); do ibroute $lid >each/$lid; done'
  campaign "{fabric: {$fabric}}" "$work"
  exits 0 run
  local routes
  for routes in opensm-lfts.dump fts each; do
    campaign "{fabric: {$fabric, routes: $routes}}" "$work"
    exits 0 ibccsweep run c.yaml -o "r-$routes"
    lacks err 'with OpenSM'
    equal "$(numbers "r-$routes")" "$(numbers r)"
  done
  rm "each/$(find each -type f -printf '%f\n' | sort -n | head -n 1)"
  exits 2 ibccsweep plan c.yaml
  has err 'there is no forwarding table of s'
}

test_every_corpus_dump_is_simulated() {
  local dump corpus=$PROJECT/../shared/corpus
  needs_corpus "$corpus"
  local work='workloads: [{name: w, pattern: permutation}]'
  for dump in "$corpus"/topology/*; do
    campaign "{fabric: {kind: model, topology: $dump, simulate: 100us}}" "$work" 'baselines: []' 'expect: [flows_gbps > 0]'
    exits 0 run
    rm -r r
  done
  campaign "{fabric: {kind: model, topology: $corpus/topology/ports-ddr-qdr-9sw.txt, routes: $corpus/lft/ddr-qdr-9sw, simulate: 1ms}}" \
    'workloads: [{name: w, pattern: victim}]' 'expect: [round(contributors_gbps) = 32]'
  exits 0 run
  campaign "{fabric: {kind: model, topology: $corpus/topology/ports-qdr-qlogic-25sw.txt, routes: $corpus/lft/qlogic-failed-lid1.txt}}" "$work"
  exits 2 ibccsweep plan c.yaml
  has err 'qlogic-failed-lid1.txt:310:.* the dump of this table failed'
}

test_background_flows_share_the_simulation() {
  campaign model.yaml 'baselines: []' 'settings: {threshold: 0}' 'workloads:' \
    '  - {name: alone, flows: {a: {from: h1, to: h4, probe: true}}}' \
    '  - {name: loaded, flows: {b: {from: h1, to: h4, probe: true}}, cleanup: [touch, cleaned]}' \
    '  - {name: load, alongside: loaded, flows: {c: {from: h2, to: h4}}}' \
    'expect: [round(a_gbps) = 16, round(b_gbps) = 8, round(c_gbps) = 8, b_latency_us > 2 * a_latency_us]'
  exits 0 run
  test -e r/trials/000001/cleaned
}

test_a_signal_stops_long_simulations_at_once() {
  campaign '{fabric: {kind: model, topology: two-switch.topo, simulate: 1h}}' "$SWEEP" "$HOTSPOT"
  local jobs
  for jobs in 1 3; do
    start_run --jobs $jobs
    eventually test -e "r/trials/00000$((jobs / 2 + 1))/w.out"
    kill -TERM "${runner:?}"
    runner_exits 143
  done
  equal "$(sql 'select status from trials')" 'interrupted interrupted'
}

test_what_has_not_settled_says_so_wherever_it_is_shown() {
  local view
  printf '%s\n' 'mlnx_congestion_control 2' "congestion_control_policy_file $PWD/policy.conf" >base.conf
  cp "$PROJECT/tests/releases/1.1.0/dcqcn/policy.conf" .
  sed -i 's/rpg_time_reset: .*/rpg_time_reset: 3000/' policy.conf
  campaign '{fabric: {kind: model, topology: {fat_tree: {radix: 4, levels: 1, speed: HDR}}, routes: minhop, simulate: 4ms},
    subnet_manager: {base_config: base.conf}}' 'sweep: {enable: [0]}' 'baselines: [current]' \
    'workloads: [{name: w, flows: {all: {from: "h[2-3]", to: h1}}}]' 'objective: {maximize: all_gbps}'
  exits 0 run
  equal "$(sql 'SELECT group_concat(CAST(w_settled AS INTEGER)) FROM results')" 0,1
  for view in 'list r' 'best r' 'compare r r'; do
    # shellcheck disable=SC2086 # Each view is a command with its arguments.
    exits 0 ibccsweep $view
    has <(cat out err) 'had not settled under the baseline current,'
  done
  has r/report.html 'had not settled under the baseline current'
}

test_a_real_policy_is_called_settled_only_once_it_has_recovered() {
  exits 0 ibccsweep run "$PROJECT/tests/faults-1.1/harm/settled.yaml" -o r
  equal "$(sql 'SELECT short_settled = 0, long_settled = 1, long_all_gbps > 170 FROM results')" '1|1|1'
}

test_swept_qos_options_act_in_the_model() {
  campaign '{fabric: {kind: model, topology: two-switch.topo, routes: minhop}}' 'baselines: []' \
    'settings: {threshold: 0, opensm_qos: TRUE, opensm_qos_vlarb_high: "0:0"}' 'sweep: {opensm_qos_vlarb_low: ["0:65,1:65", "0:195,1:65"]}' \
    'workloads: [{name: w, flows: {job: {from: h6, to: h5}, storage: {from: h7, to: h5, sl: 1}}}]'
  exits 0 run
  lacks err 'is swept, but'
  equal "$(sql 'SELECT group_concat(round(w_job_gbps / w_storage_gbps)) FROM results')" 1.0,3.0
}

