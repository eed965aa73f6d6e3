#!/usr/bin/env bash
# `run` and the index, on the model and on an emulator of the run's own.
runner= # set by start_run

model() { campaign model.yaml "$@"; }
outcomes() { sql "SELECT coalesce(point, baseline), status FROM trials ORDER BY point, trial"; }

check_read_back_example() {
  sed -i "s/apply: reload/apply: $1/" managed.yaml
  exits 0 ibccsweep emulate two-switch.topo -- \
    ibccsweep run "$PROJECT/experiments/read-back.yaml" --site managed.yaml -o r --yes
  equal "$(sql "SELECT count(*) FROM results WHERE status = 'ok' AND verified AND fabric = 'emulated'")" 7
  equal "$(sql 'SELECT printf("%d/%d", seen_threshold, seen_marking_rate) FROM results ORDER BY point')" \
    '0/0 1/0 1/10 9/0 9/10 15/0 15/10'
  equal "$(grep -c 'started OpenSM' r/run.log)" "$2"
}

# OpenSM's starts are counted from the first trial's on, and include the one for the restore.
test_read_back_by_reload() { check_read_back_example reload 1; }
test_read_back_by_restart() { check_read_back_example restart 8; }
test_read_back_by_direct() { check_read_back_example direct 1; }

test_the_quick_start_runs_real_mpi() {
  exits 0 ibccsweep run "$PROJECT/experiments/netpipe.yaml" -o r
  equal "$(sql 'SELECT count(*) FROM results WHERE netpipe_latency_us > 0 AND verified')" 5
  has r/trials/000001/rates.txt '^ *1048576 '
  equal "$(sql "SELECT value FROM provenance WHERE name = 'opensm'")" "$(opensm --version | grep OpenSM)"
  equal "$(sql "SELECT value FROM provenance WHERE name = 'topology_hash'")" "$(ibccsweep topology two-switch.topo | grep -oE '[0-9a-f]{16}')"
}

test_nothing_leaks_from_one_trial_to_the_next() {
  sed -i 's/restart/reload/' emulated.yaml
  campaign emulated.yaml 'repeats: 3' 'baselines: [cc-off, current]' \
    'sweep: {service_levels: [0, 5], cct: [linear, {name: short, entries: "0:0,0:3"}], switch_control_map: [0x1f, 0xf]}' \
    "$(job "ibccquery CS 4 | grep -c 'Timer:.*150' | sed s/^/timers=/; ibccquery CT 4; ibccquery SS 2" \
      "metrics: {timers: 'timers=(.)', limit: 'Limit:\.+(\d+)', rate: 'Marking_Rate:\.+(\d+)'}")" \
    'expect:' '  - w_timers = (baseline IS NULL)' '  - w_rate = (switch_control_map = 31)' \
    "  - w_limit = CASE cct WHEN 'linear' THEN 127 WHEN 'short' THEN 1 WHEN 'none' THEN 0 END"
  exits 0 run
  has out '^30 of 30 trials done: 30 ok$'
}

test_an_opensm_option_forces_a_restart() {
  sed -i 's/restart/reload/' emulated.yaml
  campaign emulated.yaml 'sweep: {opensm_subnet_prefix: [0xfe80000000000001, 0xfe80000000000002]}' \
    "$(job 'smpquery portinfo 4' "metrics: {prefix: 'GidPrefix:\.+0xfe80+(\d)'}")"
  exits 0 run
  equal "$(sql 'SELECT coalesce(point, baseline), w_prefix FROM results ORDER BY point, w_prefix')" 'cc-off|1.0 cc-off|2.0 0|1.0 1|2.0'
}

test_settings_that_never_arrive_are_not_applied() {
  # This OpenSM is given a config with another threshold, as a site's wrapper script might do.
  cat >wrapper <<'SH'
#!/bin/sh
[ "$1" = --config ] && sed -i 's/setting_threshold 0x09/setting_threshold 0x08/' "$2"
exec opensm "$@"
SH
  chmod +x wrapper
  sed -i 's|apply: restart|apply: restart, binary: ./wrapper, timeout: 2s|' emulated.yaml
  campaign emulated.yaml 'settings: {threshold: 9}' 'baselines: []' "$(job 'touch ran')"
  exits 1 run
  equal "$(outcomes)" '0|not-applied 0|not-applied 0|not-applied'
  absent ran
  has <(ibccsweep show r 0) 's1 \(0x0000000000200000, LID 2\): threshold: wanted 9, found 8'
  has r/trials/000001/opensm.log 'SUBNET UP'
}

test_placeholders_and_output() {
  mkdir 'odd dir'
  cp model.yaml two-switch.topo 'odd dir'
  printf '#!/bin/sh\nprintf "[%%s]" "$@"; pwd; echo n=1 n=0x10 >&2\n' >'odd dir/bench'
  chmod +x 'odd dir/bench'
  cat >'odd dir/c.yaml' <<'YAML'
site: model.yaml
sweep: {var_text: ['a "b", $c']}
baselines: []
workloads:
  - name: w
    command: [./bench, '{{var_text}}', '{{point}}', '{{cct}}', '{{config}}', '{{campaign_dir}}']
    metrics: {n: 'n=(\w+)'}
YAML
  exits 0 ibccsweep run 'odd dir/c.yaml' -o r
  equal "$(cat r/trials/000001/w.out)" "[a \"b\", \$c][0][linear][$PWD/r/trials/000001/opensm.conf][$PWD/odd dir]$PWD/r/trials/000001"
  exits 0 ibccsweep export r --format csv
  equal "$(head -n 1 out)" 'trial,point,baseline,repeat,status,fabric,verified,started,var_text,w_n,score,reason'
  has out '^1,0,,1,ok,model,false,20[-0-9T:.]+Z,"a ""b"", [$]c",16,,$'
  exits 0 ibccsweep export r --format json
  has out '^\{"trial":1,"point":0,"baseline":null,.*"verified":false,.*"w_n":16,"score":null'
  equal "$(sql 'PRAGMA user_version; PRAGMA integrity_check')" '1 ok'
}

test_the_local_launcher_starts_every_rank() {
  model 'sweep: {var_n: [3]}' 'baselines: []' "$(job "echo \$IBCCSWEEP_RANK\$X" "ranks: '{{var_n}}', env: {X: '-{{threshold}}'}")"
  exits 0 run
  equal "$(sort r/trials/000001/w.out | xargs)" '0-15 1-15 2-15'
}

test_failures_have_a_reason_and_no_metrics() {
  model "sweep: {var_do: ['echo n=1', 'echo n=2; echo oh dear >&2; exit 4', 'echo nothing', 'echo n=nan']}" 'baselines: []' \
    "$(job '{{var_do}}' "metrics: {n: 'n=(\w+)'}, cleanup: [touch, cleaned]")"
  exits 1 run
  equal "$(sql 'SELECT status, w_n FROM results ORDER BY point')" 'ok|1.0 failed| failed| failed|'
  equal "$(sql 'SELECT reason FROM trials WHERE point = 1')" 'w exited with status 4: oh dear'
  equal "$(find r -name cleaned | wc -l)" 4
  exits 1 run
  has err 'nothing is left to run'
}

test_a_timeout_ends_the_whole_tree() {
  model 'baselines: []' "$(job "setsid sleep 100 & echo \$! >pid; trap '' TERM; sleep 100" 'timeout: 500ms')"
  exits 1 run
  equal "$(outcomes)" '0|timeout'
  is_gone "$(cat pid)"
}

test_expectations_decide_the_status() {
  model 'sweep: {threshold: [1, 2]}' "$(job 'echo n={{threshold}}' "metrics: {n: 'n=(\d+)'}")" \
    'objective: {minimize: w_n - baseline_w_n + 10}' 'expect: [score < 12]'
  exits 1 run
  equal "$(sql 'SELECT status, score FROM trials ORDER BY point')" 'ok|10.0 ok|11.0 ok|12.0'
  has out '1 missed an expectation'
  has <(ibccsweep list r --where 'threshold > 0' --top 1) ' 0 +ok .* 11$'
  has <(ibccsweep list r --sort 'w_n desc' --top 1) 'expected score < 12$'
  exits 2 ibccsweep list r --where 'treshold > 0'
}

test_retry_failed_and_fail_fast() {
  model 'sweep: {threshold: [1, 2]}' "$(job 'test -e mended')"
  exits 1 run --fail-fast
  equal "$(outcomes)" 'cc-off|failed'
  touch mended
  exits 1 run
  equal "$(outcomes)" 'cc-off|failed 0|ok 1|ok'
  exits 0 run --retry-failed
  equal "$(outcomes)" 'cc-off|failed cc-off|ok 0|ok 1|ok'
}

test_a_changed_campaign_is_refused_unless_it_only_grew() {
  model 'sweep: {threshold: [5, 9], marking_rate: [1]}' "$(job true)"
  exits 0 run
  cp r/index.jsonl before
  model '# a comment' 'sweep: {threshold: [0x5, 9], marking_rate: 1}' "$(job true)"
  exits 0 run

  model 'sweep: {threshold: [5, 9], marking_rate: [1]}' 'settings: {packet_size: 2}' "$(job true)"
  exits 2 run --extend
  has err 'settings.packet_size: was 8, now 2'
  model 'sweep: {threshold: [5], marking_rate: [1]}' "$(job true)"
  exits 2 run --extend
  has err 'removed threshold=9'
  model 'sweep: {threshold: [1, 5, 9], marking_rate: [1, 2]}' 'repeats: 2' "$(job true)"
  exits 2 run
  has err 'added threshold=1, marking_rate=2'
  cmp before r/index.jsonl

  exits 0 run --extend
  equal "$(sql 'SELECT printf("%d:%d/%d*%d", point, threshold, marking_rate, count(*)) FROM results WHERE point >= 0 GROUP BY point')" \
    '0:5/1*2 1:9/1*2 2:5/2*2 3:9/2*2 4:1/1*2 5:1/2*2'
  exits 0 run
  has out '^14 of 14'
}

test_reparse_reads_the_output_again() {
  local script='echo x >>runs; echo rate {{threshold}}'
  model 'sweep: {threshold: [3, 4]}' "$(job "$script" "metrics: {n: 'typo (\d+)'}")"
  exits 1 run
  model 'sweep: {threshold: [3, 4]}' "$(job "$script" "metrics: {rate: 'rate (\d+)'}")" 'objective: {maximize: 2 * w_rate}'
  exits 2 run
  has err 'reparse'
  exits 0 ibccsweep reparse r c.yaml
  equal "$(sql 'SELECT status, w_rate, score FROM results ORDER BY point')" 'ok|0.0|0.0 ok|3.0|6.0 ok|4.0|8.0'
  exits 0 run
  equal "$(wc -l <runs)" 3
  model 'sweep: {threshold: [3, 4]}' "$(job 'echo other')"
  exits 2 ibccsweep reparse r c.yaml
}

test_readers_work_while_a_run_writes_and_a_second_writer_does_not() {
  model 'sweep: {threshold: [1, 2]}' "$(job 'test {{trial}} != 3 || { touch waiting; sleep 100; }' 'cleanup: [touch, cleaned]')"
  start_run
  eventually test -e waiting
  equal "$(ibccsweep export r | wc -l) $(ibccsweep list r | wc -l)" '3 3'
  has <(ibccsweep show r cc-off) 'cct +none'
  exits 2 run
  has err "being written by process $runner"
  kill -TERM "$runner"
  runner_exits 143
  equal "$(sql 'SELECT status FROM trials')" 'ok ok interrupted'
  test -e r/trials/000003/cleaned
  exits 0 run
  equal "$(sql 'SELECT status FROM trials')" 'ok ok interrupted ok'
}

# kill_often SITE COMMAND: 20 kills at seeded moments, and then a run to the end.
kill_often() {
  local kills=0
  campaign "$1" 'sweep: {marking_rate: {from: 1, to: 150}}' "$(job 'sleep 0.02')"
  RANDOM=7
  while ((kills < 20)); do
    start_run
    sleep "0.$(printf %03d $((RANDOM % $2)))"
    kill -KILL "$runner"
    runner_exits 137
    kills=$((kills + 1))
  done
  exits 0 run
  equal "$(sql "SELECT count(*), count(DISTINCT point), sum(status = 'ok') FROM trials")" '151|150|151'
  equal "$(find r/trials -name w.out | wc -l)" 151
}

test_sigkill_at_20_moments_on_the_model() { kill_often model.yaml 200; }

test_sigkill_at_20_moments_on_the_emulator() {
  sed -i 's/restart/reload/' emulated.yaml
  kill_often emulated.yaml 500
}

test_takes_no_file_lock_in_the_results() {
  model 'sweep: {threshold: [1, 2]}' "$(job "cat /proc/locks >locks; stat -c %i r/* r/. >inodes")"
  exits 0 run
  while read -r inode; do lacks locks ":$inode "; done <inodes
  equal "$(cd r && echo *)" 'index.db index.jsonl report.html run.log trials'
}

test_the_progress_bar_is_for_terminals() {
  model 'sweep: {threshold: [1, 2]}' "$(job true)"
  TERM=xterm exits 0 script -qec 'ibccsweep run c.yaml -o r' /dev/null
  has out '\[#+\.+\] 1/3, [0-9]+s left'
  rm -r r
  exits 0 run
  lacks err $'\e|\r|###'
  has err '^20[-0-9]{8} [0-9:.]{12} info: trial 1, baseline cc-off: ok'
}

test_hooks_see_the_facts() {
  local log="echo \$0 \$IBCCSWEEP_TRIAL \$IBCCSWEEP_STATUS >>calls"
  model 'sweep: {threshold: [1]}' "$(job 'test {{threshold}} = 0')" 'hooks:' \
    "  before_trial: [sh, -c, '$log', before]" "  after_trial: [sh, -c, '$log', after]" \
    "  on_failure: [sh, -c, '$log', failure]" "  on_finish: [sh, -c, '$log', finish]"
  exits 1 run
  equal "$(paste -sd , calls)" 'before 1,after 1 ok,before 2,after 2 failed,failure 2 failed,finish failed'
}

test_a_parser_gives_metrics_or_a_reason() {
  cp "$PROJECT/tests/workload/parsers/samples/perftest-bw.txt" log
  model 'sweep: {var_lines: [9, 8]}' 'baselines: []' "$(job 'head -n {{var_lines}} log' 'parser: perftest')" 'objective: {maximize: w_gbps}'
  exits 1 run
  equal "$(sql 'SELECT status, w_gbps, score FROM results ORDER BY point')" 'ok|8.388608|8.388608 failed||'
  has err 'the output of w is incomplete'

  sed -i 's/parser: perftest/parser: {name: perftest, row: bytes = 2}/' c.yaml
  exits 1 ibccsweep reparse r c.yaml
  equal "$(sql 'SELECT w_gbps FROM results WHERE point = 0')" 0.08388608

  exits 0 ibccsweep parse perftest log
  has out '"gbps": 8.388608'
  exits 1 ibccsweep parse osu log
  has out '"metrics": \{\}'
  exits 2 ibccsweep parse perftest log --warmup 1
}

test_a_retried_baseline_brings_the_scores_up_to_date() {
  model 'sweep: {threshold: [1, 2]}' "$(job 'test {{threshold}} != 0 -o -e mended && echo 1{{threshold}}' "metrics: {n: '^(\d+)$'}")" \
    'objective: {maximize: w_n / baseline_w_n}' 'expect: [score >= 1]'
  exits 1 run
  equal "$(sql 'SELECT DISTINCT reason FROM results WHERE point >= 0')" 'expected score >= 1'
  touch mended
  exits 0 run --retry-failed
  equal "$(sql 'SELECT score FROM trials WHERE point >= 0 ORDER BY point')" '1.1 1.2'
}

test_reparse_does_not_revive_an_attempt_that_was_replaced() {
  model 'baselines: []' "$(job 'echo {{trial}}' "metrics: {n: '([2-9])'}")"
  exits 1 run
  exits 0 run --retry-failed
  sed -i 's/2-9/0-9/' c.yaml
  exits 0 ibccsweep reparse r c.yaml
  equal "$(outcomes)" '0|failed 0|ok'
}

test_where_and_baselines_can_grow() {
  model 'sweep: {threshold: [1, 2, 3]}' 'where: threshold < 3' "$(job true)"
  exits 0 run
  sed -i 's/threshold < 3/threshold > 1/' c.yaml
  exits 2 run --extend
  has err 'leaves out point 0'
  model 'sweep: {threshold: [1, 2, 3]}' 'baselines: [current, cc-off]' "$(job true)"
  exits 0 run --extend
  equal "$(outcomes)" 'cc-off|ok current|ok 0|ok 1|ok 2|ok'
}

test_a_point_that_cannot_be_applied_does_not_block_the_rest() {
  sed -i 's/apply: restart/timeout: 2s/' emulated.yaml
  campaign emulated.yaml "sweep: {opensm_routing_engine: [minhop, 'ftree,no_fallback', torus-2QoS]}" 'baselines: []' "$(job true)"
  exits 1 run --fail-fast
  exits 1 run --fail-fast
  equal "$(sql 'SELECT DISTINCT point, status FROM trials ORDER BY point')" '0|ok 1|not-applied 2|ok'
  has <(ibccsweep show r 2) 'could not route this fabric with torus-2QoS, and used minhop'
}

# OpenSM answers SA queries for as long as it takes to print "Entering MASTER state". Here its output
# is a pipe that holds one line, and is not read just then.
test_a_manager_that_has_only_just_become_master_is_not_taken_for_ready() {
  cat >slow-opensm <<'END'
#!/usr/bin/python3
import fcntl, os, sys, time
if "--config" in sys.argv:
    reader, writer = os.pipe2(os.O_DIRECT)
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    if os.fork() == 0:
        os.close(writer)
        while line := os.read(reader, 4096):
            time.sleep(0.5 if b"DISCOVERING" in line else 0)
        os._exit(0)
    os.dup2(writer, 1)
os.execvp("opensm", ["opensm", *sys.argv[1:]])
END
  chmod +x slow-opensm
  sed -i 's|apply: restart|binary: ./slow-opensm, timeout: 4s|' emulated.yaml
  campaign emulated.yaml "sweep: {opensm_routing_engine: [minhop, 'ftree,no_fallback']}" 'baselines: []' "$(job true)"
  exits 1 run --fail-fast
  equal "$(sql 'SELECT point, status FROM trials')" '0|ok 1|not-applied'
}

test_a_failed_cleanup_keeps_the_measurement() {
  model 'baselines: []' "$(job 'echo 5' "metrics: {n: '(5)'}, cleanup: [rm, nothing]")" \
    "hooks: {before_trial: [sh, -c, 'sleep 100 & echo \$! >monitor']}"
  exits 0 run
  has <(ibccsweep show r 0) 'note +the cleanup of w exited with status 1'
  is_gone "$(cat monitor)"
}

test_cleanup_runs_after_sigkill() {
  model "$(job 'touch waiting; sleep 100' 'cleanup: [touch, cleaned]')"
  start_run
  eventually test -e waiting
  kill -KILL "$runner"
  runner_exits 137
  eventually test -e r/trials/000001/cleaned
}
