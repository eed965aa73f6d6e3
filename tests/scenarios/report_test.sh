#!/usr/bin/env bash
# The report, the terminal's views and the XML exports.

HOTSPOT='workloads: [{name: w, flows: {victim: {from: h1, to: h4}, senders: {from: [h2, h3, h6, h7], to: h5}}}]'

small_grid() {
  echo 'cc_sw_cong_setting_threshold 0x3' >base.conf
  campaign '{fabric: {kind: model, topology: two-switch.topo}, subnet_manager: {base_config: base.conf}}' \
    'settings: {cct: mellanox-default}' 'sweep: {threshold: [5, 12], marking_rate: [0, 2], ccti_timer: [4, 16, 64, 4096]}' \
    "$HOTSPOT" 'objective: {maximize: "min(victim_gbps, 4 * senders_min_gbps)", subject_to: [victim_gbps > 1, threshold < 16]}' "$@"
  exits 0 run
}

on_fabric() { ibccsweep emulate two-switch.topo -- ibccsweep run c.yaml -o "$1" --yes; }
xpath() { xmllint --xpath "$1" out; }
widest() { awk '{ if (length > most) most = length } END { print most }' out; }

test_a_run_ends_with_a_report_that_works() {
  small_grid 'search: {confirm: 3}'
  browser everything
  rm r/report.html
  exits 0 ibccsweep report r
  browser first_screen
}

test_the_report_follows_its_address_and_the_keyboard() {
  small_grid 'search: {confirm: 3}'
  browser navigation
}

test_back_restores_the_heat_map_and_the_table() {
  small_grid 'search: {confirm: 3}'
  browser back_restores_the_view
}

test_the_menu_keeps_the_point_in_the_address() {
  small_grid
  browser the_menu_keeps_the_point_in_the_address
}

test_a_heat_map_marks_the_best_the_equal_and_the_failed() {
  campaign model.yaml 'sweep: {var_a: [1, 2, 3], var_b: [1, 2]}' 'where: var_a < 3 or var_b = 2' 'baselines: []' 'objective: {minimize: w_cost}' \
    "$(job 'echo {{var_a}}{{var_b}} 100.{{var_a}}; test {{var_a}} != 3 || exit 3' "metrics: {cost: '(.+) ', latency: '(.+) ', flat: ' (.+)'}")"
  exits 1 run
  browser colours
}

test_the_first_heat_map_shows_the_winner_beside_a_lucky_point() {
  campaign model.yaml 'sweep: {var_a: [1, 2], var_b: [1, 2], var_c: [1, 2]}' 'baselines: []' 'objective: {maximize: w_x}' 'search: {confirm: 2}' \
    "$(job 'case {{var_a}}{{var_b}}{{var_c}} in 111) mkdir lucky && echo 100 || echo 5;; 112) echo 10;; *) echo 1;; esac' "metrics: {x: '(.+)'}")"
  exits 0 run
  browser winner_in_first_map
}

test_the_filter_finds_what_the_table_shows() {
  campaign model.yaml 'settings: {ccti_min: 0}' "sweep: {threshold: [5, 12], var_text: [Two Words, 'a=b']}" 'baselines: []' \
    "$(job 'echo 1.23456; test {{threshold}} = 5 || exit 7' "metrics: {x: '(.+)'}")"
  exits 1 run
  browser filters
}

test_the_filter_gives_the_rows_of_list() {
  cat >job.sh <<'SCRIPT'
awk -v n="$1" 'BEGIN { printf "%.12f\n", 0.9 + (n - 9) / 3e9 * n ^ 4; exit n % 7 == 0 }'
SCRIPT
  campaign model.yaml 'settings: {ccti_increase: 2, cct: mellanox-default}' 'baselines: [cc-off, current]' \
    "sweep: {threshold: [0x5, 12], var_text: [Two Words, \"it's\", 12], var_version: [1.10, 1.9, 2]}" \
    'objective: {maximize: w_x / 3, subject_to: [w_x > 0.9]}' "$(job 'sh job.sh {{trial}}' "metrics: {x: '(.+)'}")"
  exits 1 run
  browser filters_like_list r 600
}

test_a_points_config_has_its_policy_and_other_files() {
  printf 'ca_config_start\n  group: ALL_CAS\n  rpg_gd: 9\nca_config_end\n' >policy.conf
  printf '# <b>QoS</b>\nqos-ulps\n  default : {{var_sl}}\nend-qos-ulps\n' >qos.in
  printf 'mlnx_congestion_control 2\ncongestion_control_policy_file %s\n' "$PWD/policy.conf" >base.conf
  campaign '{fabric: {kind: model, topology: dcqcn.topo}, subnet_manager: {base_config: base.conf, files: {qos_policy_file: qos.in}}}' \
    'settings: {opensm_qos: TRUE}' 'sweep: {rpg_gd: [9, 10], var_sl: [1, 3]}' 'baselines: [cc-off, current]' "$(job true)"
  exits 0 run
  browser side_files
}

test_a_winner_below_a_baseline_is_not_recommended() {
  # By trial: the baselines run first.
  scores() {
    rm -rf r
    campaign model.yaml 'sweep: {threshold: [5]}' "baselines: [$1]" 'objective: {maximize: w_x}' \
      "$(job "echo $2 | cut -d , -f {{trial}}" "metrics: {x: '(.+)'}")"
    exits 0 run
  }
  scores cc-off 9,5
  browser keeps r 'CC off'
  scores 'cc-off, current' 1,9,5
  browser keeps r 'the current settings'
}

test_the_report_of_a_run_as_on_hardware() {
  local site='{fabric: {kind: hardware}, subnet_manager: {apply: direct, timeout: 2s}}'
  cat >job.sh <<'SCRIPT'
echo "counter s1 36 PortCounters.PortXmitWait=$1000" >"$IBCCSWEEP_CONSOLE"
sleep 0.2
if [ "$2" = 9-0 ] && mkdir spoiled; then ibccconfig SS 2 0x1f 0 0 0 0 0 0:0 0 >&2; fi
echo "$1"
test "$2" != 1-10
SCRIPT
  campaign "$site" 'sweep: {threshold: [1, 9], marking_rate: [0, 10]}' 'objective: {maximize: w_x}' \
    "$(job 'sh job.sh {{trial}} {{threshold}}-{{marking_rate}}' "metrics: {x: '(.+)'}")"
  exits 1 on_fabric r
  browser like_hardware

  campaign "$site" 'sweep: {threshold: [9]}' "$(job "test {{trial}} = 1 || echo refuse-sets s1 0x100 >\$IBCCSWEEP_CONSOLE; sleep 0.2")"
  exits 3 on_fabric stuck
  browser says stuck 'had not succeeded' 'Run ibccsweep restore'
}

test_the_report_says_which_trials_are_not_verified() {
  campaign emulated.yaml 'sweep: {threshold: [1]}' "$(job true)"
  exits 0 run
  sed -i 's/"verified":true/"verified":false/' r/index.jsonl
  exits 0 ibccsweep report r
  browser says r 'Not verified: the settings were not read back' 'were not verified on the fabric'
}

test_the_page_of_tune_is_for_a_change_board() {
  echo 'sm_priority 1' >'<b>.conf'
  exits 0 ibccsweep tune two-switch.topo -o r --mechanism dcqcn --storage h5 --budget 10 --tolerate 95% --against '<b>.conf'
  browser tuned r try
  cp r/report.html board.html
  exits 0 ibccsweep report r
  has out '^r/trials.html$'
  cmp board.html r/report.html
  exits 0 ibccsweep tune two-switch.topo -o strict --budget 10 --tolerate 0
  browser tuned strict keep
}

test_a_report_needs_no_objective_no_axis_and_no_good_trial() {
  campaign model.yaml "$(job 'echo it broke >&2; exit 3')"
  exits 1 run
  browser says r 'No point can be recommended' 'exited with status 3' 'it broke' Rehearsed
  rm -r r/trials
  exits 0 ibccsweep report r
  campaign model.yaml 'sweep: {var_n: {from: 1, to: 90}}' "$(job 'echo {{var_n}}' "metrics: {n: '(.+)'}")" 'baselines: []'
  exits 0 ibccsweep run c.yaml -o long
  browser says long $'88\xe2\x80\x9390' 'as the benchmark gave it'
}

test_the_report_of_a_large_grid_stays_small() {
  exits 0 ibccsweep run "$PROJECT/experiments/llnl-grid.yaml" -o r
  (($(stat -c %s r/report.html) < 5000000)) || fail "the report has $(stat -c %s r/report.html) bytes"
  browser every_trial
  browser clicks_on_the_front
  # Ten rounds of the same.
  local round
  mkdir large
  head -n 2 r/index.jsonl >large/index.jsonl
  for round in {1..10}; do sed "1,2d; s/\"repeat\":1,/\"repeat\":$round,/" r/index.jsonl; done |
    awk '{ sub(/"trial":[0-9]+/, "\"trial\":" NR); print }' >>large/index.jsonl
  exits 0 ibccsweep report large
  browser large large
}

test_foreign_text_stays_text() {
  local markup='</script><img src=x onerror=alert(1)>'
  printf '<!--<script>\nm_key 0x5ec2e75ec2e7\n%s \033[2J \xc2\x9b \xff ]]> & "q"\n' "$markup" >noise
  sed -i 's|"h1 |"<i>h</i> |' two-switch.topo
  campaign model.yaml "name: '$markup'" "sweep: {var_text: ['=1+1', '<b>\"a\";b</b>', '@x', -5]}" 'workloads:' \
    "- {name: f, flows: {g: {from: '<i>h</i>', to: h2}}}" \
    "- {name: w, command: [sh, -c, 'cat {{campaign_dir}}/noise >&2; test \"{{point}}\" != 3']}"
  exits 1 run
  lacks err $'\e|\xc2\x9b'
  browser hostile
  lacks r/report.html 5ec2e75ec2e7

  exits 0 ibccsweep export r
  has out ",'=1\+1,"
  has out ",'@x,"
  has out ',-5,'
  has out ',"<b>""a"";b</b>",'
  exits 0 ibccsweep export r --format json
  has out '"var_text":"=1\+1"'
  exits 0 ibccsweep export r --format junit
  equal "$(xpath 'string(//testsuite/@name)')" "$markup"
  has <(xpath 'string(//failure/@message)') 'alert\(1\)> \\x1b\[2J \\xc2\\x9b \\xff \]\]> & "q"'
  exits 0 ibccsweep export r --format jedule
  has <(xpath 'string(//meta[@name="hosts"]/@value)') '^<i>h</i>,'
  local view
  for view in 'list r' 'show r 3' 'status r'; do
    # shellcheck disable=SC2086
    exits 0 ibccsweep $view
    lacks out $'\e|\xc2\x9b'
  done
}

test_the_report_follows_no_link_that_a_job_left() {
  echo 'not for the report' >private
  campaign model.yaml 'workloads: [{name: w, command: [ln, -sf, "{{campaign_dir}}/private", w.err]}]'
  exits 0 run
  lacks r/report.html 'not for the report'
}

test_list_fits_the_window_and_groups_repeats() {
  small_grid 'repeats: 3'
  exits 0 ibccsweep list r --top 1
  has out '^point +ok +status .* score +\+/-95% +feasible$'
  local point mean width
  read -r point mean < <(sqlite3 -separator ' ' r/index.db 'select point, printf("%.2f", avg(score)) from trials group by 1 order by avg(score) desc')
  equal "$(awk 'NR == 2 { printf "%s %s %.2f", $1, $2, $(NF - 2) }' out)" "$point 3/3 $mean"
  equal "$(ibccsweep list r | grep -c ' 3/3 ') $(ibccsweep list r --trials | grep -c ' ok ')" '17 51'
  for width in 100 80 50 20; do
    COLUMNS=$width exits 0 ibccsweep list r
    (($(widest) <= width)) || fail "$(widest) columns in a window of $width"
    ((width < 50)) || has out ' score '
  done
  exits 0 env -u COLUMNS script -qec 'stty cols 60; ibccsweep list r' /dev/null
  (($(widest) <= 61)) || fail "$(widest) columns on a terminal of 60"
  has out 'No room for'
}

test_list_draws_a_heat_map() {
  small_grid
  exits 0 ibccsweep list r --heatmap ccti_timer,threshold
  has out '^ +4 +16 +64 +4096$'
  has out "^ ?[0-9]+ .*\*$(sql 'select printf("%.3g", max(score)) from trials')#"
  has out "the best, point $(sql 'select point from trials order by score desc limit 1')\."
  lacks out $'\e'
  TERM=xterm exits 0 env -u NO_COLOR script -qec 'ibccsweep list r --heatmap ccti_timer,threshold' /dev/null
  has out $'\e\\[38;5;16;48;5;226m *\\*'"$(sql 'select printf("%.3g", max(score)) from trials')"
  COLUMNS=18 exits 0 ibccsweep list r --heatmap ccti_timer,threshold
  has out '^ +4 +64$'
  has <(ibccsweep list r --heatmap ccti_timer,threshold --json) '"verified":false'
  exits 2 ibccsweep list r --heatmap ccti_timer,cct
  has err 'cct is not an axis; these results have threshold, marking_rate, ccti_timer'
  exits 2 ibccsweep list r --heatmap ccti_timer
}

test_status_follows_a_run_to_its_end() {
  campaign model.yaml 'sweep: {threshold: [1, 2]}' "$(job 'until test {{trial}} = 1 -o -e go; do sleep 0.02; done')"
  start_run
  eventually test -d r/trials/000002
  ibccsweep status r >followed &
  local follower=$!
  eventually grep -q "running, about .* left (process ${runner:?}" followed
  has <(ibccsweep status r --json) '"state": "running"'
  kill -KILL "$runner"
  runner_exits 137
  wait $follower
  has followed 'state +killed'
  touch go
  exits 0 run
  exits 0 ibccsweep status r
  has out 'state +finished'
  has out '3 of 3 trials done'
}

test_junit_has_a_case_for_each_trial_and_expectation() {
  campaign model.yaml 'sweep: {var_n: [1, 2, 3]}' 'baselines: []' 'expect: [w_n > 0, w_n < 2]' \
    "$(job 'echo {{var_n}}; test {{var_n}} != 3' "metrics: {n: '(.+)'}")"
  exits 1 run
  exits 1 run --retry-failed
  exits 0 ibccsweep export r --format junit
  equal "$(xpath 'concat(//@tests, count(//testcase), " ", //@failures, count(//failure), " ", //@skipped, count(//skipped))')" '88 22 11'
  equal "$(xpath 'string(//testcase[@name="point 1 var_n=2: w_n < 2"]/failure/@message)')" 'expected w_n < 2; got w_n=2'
  equal "$(xpath 'string(//testcase[@name="point 2 var_n=3"]/failure/@type)')" failed
}

test_jedule_has_each_task_on_its_hosts() {
  campaign emulated.yaml 'sweep: {threshold: [1, 2]}' 'workloads:' '- {name: a, flows: {g: {from: [h1, h2], to: h5}}}' \
    '- {name: load, flows: {g: {from: h3, to: h4}}, alongside: a}'
  exits 0 run
  exits 0 ibccsweep export r --format jedule
  equal "$(xpath 'concat(/grid_schedule/grid_info/info[@name="nb_clusters"]/@value, " ", //clusters/cluster[@id=0][@first_host=0]/@hosts,
    " ", count(/grid_schedule/meta_info), " ", count(/grid_schedule/node_infos/node_statistics))')" '1 5 1 9'
  task() { xpath "//node_statistics[node_property[@name='id']/@value='$1']/$2" | grep -oE '[0-9.]+' | paste -sd ' '; }
  equal "$(task 2.a 'configuration/conf_property/@value') / $(task 2.a 'configuration/host_lists/hosts/@*')" '0 3 / 0 2 4 1'
  equal "$(task 2.apply-settings 'configuration/host_lists/hosts/@*')" '0 5'
  local times='node_property[contains(@name, "_time")]/@value' id
  equal "$(task 2.load "$times")" "$(task 2.a "$times")"
  for id in {1,2,3}.{apply-settings,a}; do task "$id" "$times"; done | tr ' ' '\n' | sort -gc
}

test_compare_fails_below_a_reference() {
  night() {
    campaign model.yaml 'sweep: {var_n: [1, 2]}' 'baselines: []' "objective: {${3:-maximize}: w_x}" "$(job "$2" "metrics: {x: '(.+)'}")"
    ibccsweep run c.yaml -o "$1" "${@:4}" >out 2>err || equal $? 1
  }
  night reference 'echo 100'
  night slower 'echo 9{{var_n}}'
  exits 0 ibccsweep compare reference slower --fail-below 91%
  exits 1 ibccsweep compare reference slower --fail-below 0.92
  has err 'point 0 var_n=1: score was 100, and is 91$'
  lacks err 'point 1'
  exits 2 ibccsweep compare reference slower --fail-below 95
  night broken false
  exits 1 ibccsweep compare reference broken --fail-below 50%
  has err 'now has no value'
  night cut 'echo 100'
  sed -i '$d' cut/index.jsonl
  exits 1 ibccsweep compare reference cut --fail-below 50%
  has err 'only 1 of 2 trials are done'
  night quick 'echo 100' minimize
  night late 'echo 110' minimize
  exits 1 ibccsweep compare quick late --fail-below 95%
  exits 0 ibccsweep compare late quick --fail-below 95%
}

test_hooks_can_send_the_report_and_hear_of_a_stop() {
  # shellcheck disable=SC2016
  campaign model.yaml 'sweep: {var_n: [1, 2]}' 'baselines: []' 'objective: {maximize: w_x}' "$(job 'echo 7' "metrics: {x: '(.+)'}")" \
    'hooks:' '  guard: [test, "{{trial}}", "!=", 1]' '  on_failure: [sh, -c, "env >mail; cp $IBCCSWEEP_REPORT attached"]'
  exits 1 run
  has mail '^IBCCSWEEP_REASON=stopping: the guard hook'
  has mail '^IBCCSWEEP_SUMMARY=1 of 2 trials done: 1 ok$'
  has mail '^IBCCSWEEP_VERDICT=Point . has the best score'
  cmp attached r/report.html
}
