#!/usr/bin/env bash
# Searches, constraints, `best` and `compare`.

AXES='sweep: {var_a: {from: 1, to: 30}, var_b: {from: 1, to: 4096, times: 2}, var_c: [x, y, z]}'

# formula AWK: a workload whose metric w_x is that expression of a, b, c, the point p and the trial t.
formula() {
  echo "workloads: [{name: w, metrics: {x: 'is (.*)'}, command: [awk, -v, 'a={{var_a}}', -v, 'b={{var_b}}', -v, 'c={{var_c}}',"
  echo "  -v, 'p={{point}}', -v, 't={{trial}}', 'BEGIN { $1; print \"is\", x }']}]"
}

# The top is at a = 22, b = 64 and c = y.
HILL='x = 100 - (a - 22) ^ 2 / 8 - (log(b) / log(2) - 6) ^ 2 - (c != "y") * 10'

# searching METHOD BUDGET AWK [LINE...]
searching() {
  campaign model.yaml "$AXES" 'baselines: []' "$(formula "$3")" "search: {method: $1, budget: $2, seed: 7}" \
    "objective: {maximize: w_x${SUBJECT_TO:+, subject_to: [$SUBJECT_TO]}}" "${@:4}"
}

sequence() { sqlite3 "$1/index.db" "select point, role from trials where status != 'interrupted'"; }
winner() { ibccsweep best "$1" | awk '/^  var_/ && !/%/ { print $2 }' | paste -sd ' '; }

test_adaptive_finds_the_top_within_its_budget() {
  searching adaptive 70 "$HILL"
  exits 0 run
  has out '^70 of 70 trials done'
  equal "$(winner r)" '22 64 y'
  equal "$(sql "select count(*), count(distinct point) from trials where role = 'regular'")" '61|61'
  equal "$(sql "select count(*), count(distinct point) from trials where role = 'confirmation'")" '9|3'
  exits 0 run
  has err 'nothing is left to run'
}

test_a_resumed_search_goes_the_same_way() {
  local method trial
  for method in adaptive random; do
    rm -rf r whole
    searching $method 50 "$HILL"
    exits 0 ibccsweep run c.yaml -o whole
    # shellcheck disable=SC2016
    echo 'hooks: {after_trial: [sh, -c, "case $IBCCSWEEP_TRIAL in 9 | 30 | 45) kill -KILL $PPID ;; esac"]}' >>c.yaml
    for trial in 9 30 45; do
      exits 137 run
      test -d "r/trials/$(printf %06d $trial)"
    done
    exits 0 run
    equal "$(sequence r)" "$(sequence whole)"
  done
  sed -i 's/budget: 50/budget: 70/' c.yaml
  exits 2 run
  exits 0 run --extend
  equal "$(sql "select count(*), count(distinct point) from trials where role = 'regular'")" '52|52'
  has out '^70 of 70 trials done'
  equal "$(sql "select count(*) from trials where role = 'confirmation' and trial > 61")" 9
}

test_a_change_between_two_windows_is_no_gain() {
  local noise='srand(t); x = 100 + rand() + 20 * (t > 50)'
  campaign model.yaml 'settings: {var_a: 0, var_b: 0, var_c: 0}' 'sweep: {marking_rate: {from: 1, to: 200}}' \
    "$(formula "$noise")" 'objective: {maximize: w_x}' 'search: {method: random, budget: 50}'
  exits 0 run
  sed -i 's/budget: 50/budget: 70/' c.yaml
  exits 0 run --extend
  exits 0 ibccsweep best r
  has out 'no better than CC off'
  exits 1 ibccsweep best r --conf tuned.conf
  has err 'no better than CC off'
  absent tuned.conf
  exits 0 ibccsweep best r --conf tuned.conf --force
}

test_leaders_that_do_not_hold_up_are_refuted() {
  searching random 30 "if (t > 24) exit 1; $HILL"
  exits 1 run
  exits 0 ibccsweep best r
  equal "$(grep -c ' failed when run again$' out)" 3
  has err 'led, but failed'
  local refuted
  refuted=$(awk '/ failed when run again$/ { print $1 }' out | paste -sd ,)
  searching random 30 "$HILL"
  sed -i 's/^search:.*//' c.yaml
  exits 0 ibccsweep run c.yaml -o top --from r --top 3
  equal "$(sqlite3 top/index.db "select count(*), sum(point in ($refuted)) from trials")" '3|0'
}

test_a_search_insists_on_the_baseline_that_it_needs() {
  local failures
  for failures in 1 3; do
    campaign model.yaml 'settings: {var_a: 0, var_b: 0, var_c: 0}' 'sweep: {marking_rate: {from: 1, to: 200}}' \
      "$(formula "if (t <= $failures) exit 1; x = 100 + p")" 'search: {method: adaptive, budget: 20}' \
      'objective: {maximize: w_x, subject_to: [w_x > baseline_w_x]}'
    exits 1 ibccsweep run c.yaml -o "r$failures"
  done
  has err 'the baseline keeps failing'
  exits 0 ibccsweep best r1
  has out 'beats CC off'
}

test_random_fills_every_axis_evenly() {
  searching random 39 "$HILL"
  sed -i 's/seed: 7/&, confirm: 0/' c.yaml
  exits 0 run
  equal "$(sql 'select count(distinct var_b), count(distinct var_a) >= 26 from results')" '13|1'
  equal "$(sql 'select min(n) >= 11 from (select count(*) n from results group by var_c)')" 1
}

test_where_together_failures_and_constraints_are_honoured() {
  SUBJECT_TO='w_x < 95' searching adaptive 90 "if (a % 7 == 0) exit 1; $HILL" 'where: var_a > 3 AND var_b < 1000' \
    'together: [[var_c, threshold]]'
  sed -i 's/var_c: \[x, y, z\]/&, threshold: [1, 2, 3]/' c.yaml
  exits 1 run
  equal "$(sql "select count(*), sum(var_a <= 3 or var_b > 1000), sum((var_c = 'y') != (threshold = 2)),
    sum(status = 'failed') > 0, sum(not feasible) > 0 from results")" '90|0|0|1|1'
  exits 0 ibccsweep best r
  has out '^  score +9[34]\.'
  has <(ibccsweep list r --top 1) ' true$'

  sed -i 's/w_x < 95/w_x < -1000/' c.yaml
  exits 1 ibccsweep reparse r c.yaml
  exits 1 ibccsweep best r
  has err 'no point meets the constraints'
}

test_a_warm_start_helps_and_a_wrong_one_does_no_lasting_harm() {
  local prior
  for prior in 'near:a += 2' 'wrong:a = 31 - a; b = 4096 / b / 8; c = c == "x" ? "y" : "x"'; do
    campaign model.yaml "$AXES" 'baselines: []' "$(formula "${prior#*:}; $HILL")" 'objective: {maximize: w_x}'
    exits 0 ibccsweep run c.yaml -o "${prior%%:*}"
  done
  searching adaptive 70 "$HILL"
  exits 0 run --from near
  equal "$(sql 'select max(score) > 99 from trials where trial <= 4')" 1
  equal "$(sql 'select count(*) from trials')" 70
  exits 0 ibccsweep run c.yaml -o misled --from wrong
  equal "$(winner misled)" '22 64 y'
}

test_baselines_in_between_show_drift() {
  campaign model.yaml 'settings: {var_a: 0, var_b: 0, var_c: 0}' 'sweep: {marking_rate: {from: 1, to: 110}}' \
    "$(formula 'x = 100 - t / 20')" 'objective: {maximize: w_x}'
  exits 0 run
  has out '^115 of 115 trials done'
  equal "$(sql 'select trial from trials where baseline is not null')" '1 27 53 79 105'
  has err 'the baseline cc-off drifts: its score went from 99.95'
  exits 0 ibccsweep best r
  has out 'no better than CC off'
  has err drifts
  sed -i 's|100 - t / 20|100 + t % 3|' c.yaml
  exits 0 ibccsweep run c.yaml -o steady
  lacks err drifts
}

test_best_confirms_a_winner_and_writes_its_config() {
  printf 'sm_priority 7\nm_key 0x1234abcd5678\ncc_sw_cong_setting_threshold 0x3\n' >base.conf
  chmod 640 base.conf
  campaign '{fabric: {kind: model, topology: two-switch.topo, simulate: 40ms}, subnet_manager: {base_config: base.conf}}' \
    'settings: {cct: mellanox-default, threshold: 12}' 'sweep: {marking_rate: [0, 2], ccti_timer: [4, 16, 64, 4096]}' \
    'workloads: [{name: w, flows: {victim: {from: h1, to: h4}, senders: {from: [h2, h3, h6, h7], to: h5}}}]' \
    'objective: {maximize: victim_gbps, subject_to: [senders_gbps >= 0.9 * baseline_senders_gbps]}'
  exits 0 run
  exits 0 ibccsweep best r
  has out 'ahead of CC off .* not confirmed'
  echo 'search: {confirm: 3}' >>c.yaml
  exits 0 run --extend
  has out '^21 of 21 trials done'

  exits 0 ibccsweep best r --conf new.conf
  has <(head -n 1 out) '^Point [0-9] beats CC off by 13.* 95% sure: 1[23]'
  equal "$(sed -n 2p out)" 'Wrote new.conf.'
  has out 'numbers +simulated'
  has out '^-cc_sw_cong_setting_threshold 0x3$'
  has out '^\+cc_sw_cong_setting_threshold 0x0c$'
  lacks out 1234abcd
  equal "$(stat -c %a new.conf)" 640
  opensm -F new.conf -c understood.conf >/dev/null
  has understood.conf '^m_key 0x0*1234abcd5678'
  has understood.conf '^cc_sw_cong_setting_threshold 0x0*[cC]'
  has understood.conf '^cc_ca_cong_setting_control_map 0x[fF]{4}'
  exits 2 ibccsweep best r --conf base.conf

  exits 0 ibccsweep best r --snippet
  equal "$(grep -cvE '^(cc_|congestion_control )' out)" 0
  has out '^cc_cct 0:0,'
  exits 0 ibccsweep best r --pareto victim_gbps,senders_gbps
  equal "$(awk '$1 ~ /^[0-9]+$/ { if (n++ && !($4 < v && $5 > s)) bad++; v = $4; s = $5 } END { print (n > 1), bad + 0 }' out)" '1 0'
  has <(ibccsweep best r --pareto victim_gbps,senders_gbps --json) '"simulated":true,"verified":false'
  exits 2 ibccsweep best r --pareto victim_gbps,sender_gbps
  has err 'did you mean "senders_gbps"'
}

test_compare_matches_points_by_value() {
  local fixed=('settings: {var_b: 0, var_c: 0}' 'baselines: []' 'repeats: 4' 'objective: {maximize: w_x}')
  campaign model.yaml 'sweep: {var_a: [1, 2, 3, 4]}' "$(formula 'srand(t); x = 10 * a + rand()')" "${fixed[@]}"
  exits 0 run
  campaign model.yaml 'sweep: {var_a: [5, 4, 3, 2]}' "$(formula 'srand(t + 99); x = 10 * a + rand() + 5 * (a == 3)')" "${fixed[@]}"
  exits 0 ibccsweep run c.yaml -o other
  exits 0 ibccsweep compare r other
  equal "$(awk '$1 ~ /^[0-9]+$/ { print $1, $2, $3, $(NF - 1), $NF }' out | paste -sd ,)" \
    '1 3 2 false within-tolerance,2 2 3 true real-gain,3 1 4 false within-tolerance'
  has out 'order of the points .*: 1.000'

  campaign model.yaml 'sweep: {var_a: [1, 2, 3]}' "${fixed[@]:0:3}" 'objective: {maximize: -flows_gbps}' \
    'workloads: [{name: w, pattern: incast, hosts: "h[1-2]", size: "{{var_a}}KiB"}]'
  exits 0 ibccsweep run c.yaml -o simulated
  exits 0 ibccsweep compare r simulated
  has out 'rehearsed and simulated numbers are not tested against each other'
  has out 'order of the points .*: -1.000'
}

test_a_search_with_fewer_leaders_than_planned_is_finished() {
  campaign model.yaml 'sweep: {threshold: [1, 2, 3, 4]}' 'baselines: []' 'search: {confirm: 3}' \
    'objective: {maximize: threshold, subject_to: threshold < 2}' "$(job true)"
  exits 0 run
  has out '^7 of 7 trials done'
  has <(ibccsweep status r --once) 'state +finished'
}

test_more_repeats_keep_the_earlier_leaders() {
  searching adaptive 70 "$HILL"
  exits 0 run
  searching adaptive 90 "$HILL" 'repeats: 3'
  exits 0 run --extend
  equal "$(winner r)" '22 64 y'
  equal "$(sql "select max(score) from trials where role = 'confirmation' and trial > 70")" 100.0
}

test_a_retry_that_was_interrupted_is_still_owed() {
  local method
  for method in adaptive random grid; do
    rm -rf r
    searching $method 20 "$HILL"
    sed -i '/^workloads/,/BEGIN/d' c.yaml
    # shellcheck disable=SC2016
    job 'case {{trial}} in 3) exit 1 ;; 21) kill -INT $PPID; sleep 9 ;; esac; echo is {{var_a}}' "metrics: {x: 'is (.*)'}" >>c.yaml
    exits 1 run
    exits 130 run --retry-failed
    exits 0 run
    equal "$(sql 'select status from trials where repeat = 1 and point = (select point from trials where trial = 3)')" \
      'failed interrupted ok'
  done
}

test_a_point_that_is_mended_by_a_retry_can_lead() {
  searching adaptive 70 "if (t == 5) exit 1; $HILL; if (t > 70) x = 500"
  exits 1 run
  exits 0 run --retry-failed
  equal "$(sql "select count(*) from trials where role = 'confirmation' and point = (select point from trials where trial = 5)")" 3
}

test_compare_fails_a_run_that_stopped_short_of_its_budget() {
  local method
  for method in grid random; do
    rm -rf r whole
    searching $method 20 "$HILL"
    exits 0 ibccsweep run c.yaml -o whole
    exits 0 ibccsweep compare whole whole --fail-below 95%
    echo "hooks: {guard: [sh, -c, 'test x{{trial}} != x5']}" >>c.yaml
    exits 1 run
    exits 1 ibccsweep compare whole r --fail-below 95%
    has err 'only 5 of 20 trials are done'
  done
}

test_twelve_wide_axes_are_searched_without_being_listed() {
  campaign laptop.yaml 'sweep:' '  mark_min: {from: 1KiB, to: 200KiB, step: 1KiB}' '  mark_max: {from: 16KiB, to: 1000KiB, step: 1KiB}' \
    '  mark_percent: {from: 1, to: 100}' '  rpg_time_reset: {from: 1, to: 2000}' '  rpg_byte_reset: {from: 1, to: 500000}' \
    '  rpg_threshold: {from: 1, to: 31}' '  rpg_ai_rate: {from: 1, to: 5000}' '  rpg_hai_rate: {from: 1, to: 50000}' \
    '  rpg_gd: {from: 8, to: 15}' '  dce_tcp_g: {from: 512, to: 1023}' '  dce_tcp_rtt: {from: 1, to: 500}' \
    '  rate_reduce_monitor_period: {from: 1, to: 1000}' 'where: mark_min < mark_max' \
    'workloads: [{name: w, pattern: victim}]' 'objective: {maximize: victim_gbps}'
  exits 2 run
  has err 'over the limit of 10 million for a grid'
  echo 'search: {method: adaptive, budget: 30}' >>c.yaml
  exits 0 run
  equal "$(sql 'SELECT count(*), sum(mark_min >= mark_max) FROM results')" '30|0'
  exits 0 ibccsweep best r --conf tuned.conf --force
  exits 0 ibccsweep run c.yaml -o again --from r --top 2
  equal "$(sqlite3 again/index.db 'SELECT count(point) FROM results')" 2
}
