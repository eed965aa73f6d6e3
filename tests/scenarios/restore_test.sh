#!/usr/bin/env bash
# However a run ends, every port and file is as it was. The ports start out different from each
# other, the subnet manager is the site's own unless a scenario says "managed", and ibccquery judges.
export fabric=two-switch.topo

# The second trial leaves a mark, and waits to be disturbed.
hang='test {{trial}} != 2 || { echo $$ >job.pid; exec sleep 100; }'

files_state() { stat -c '%N %i %a %u %g %Y' etc/* && ls -A etc && cat etc/opensm.conf; }

remember() {
  scramble
  fabric_state >ports.before
  if [[ -d etc ]]; then files_state >files.before; fi
}

# prepare SCRIPT [SITE_KEYS]
prepare() {
  commands_site "${2:-}"
  campaign site.yaml 'sweep: {threshold: [1, 9]}' "$(job "$1")"
  remember
}

prepare_managed() {
  route_once
  campaign managed.yaml 'sweep: {threshold: [1, 9]}' "$(job "$1")"
  remember
}

start_and_await_trial() {
  start_run
  eventually test -s job.pid
  if fabric_state | cmp -s - ports.before; then fail 'the run has changed nothing'; fi
}

no_journal() { ! compgen -G "$IBCCSWEEP_EMULATED/state/*.journal" >/dev/null; }
lock_is_free() { flock --nonblock --shared "$IBCCSWEEP_EMULATED"/state/*.lock true; }

ports_are_back() {
  fabric_state | diff ports.before -
  no_journal
  if [[ -f job.pid ]]; then is_gone "$(cat job.pid)"; fi
}

flap() {
  then_sweep console unlink "$1"
  then_sweep console relink "$1"
}

all_is_back() {
  ports_are_back
  files_state | diff files.before -
  is_master
  # An OpenSM that still remembered the sweep's options would send them again now.
  flap h3
  flap s1
  then_sweep ./site-opensm reload
  ports_are_back
}

managed_is_back() {
  ports_are_back
  if sminfo 2>/dev/null; then fail 'a subnet manager is still running'; fi
}

test_normal_end() {
  prepare true
  exits 0 run
  equal "$(xargs <site.actions)" 'restart restart reload reload reload restart'
  all_is_back
}

test_normal_end_by_restart() {
  prepare true 'apply: restart'
  exits 0 run
  lacks site.actions reload
  all_is_back
}

test_normal_end_by_direct_leaves_the_manager_alone() {
  prepare 'cmp etc/opensm.conf original' 'apply: direct'
  cp etc/opensm.conf original
  exits 0 run
  equal "$(xargs <site.actions)" restart
  all_is_back
}

test_a_site_that_has_cc_on() {
  echo 'settings: {threshold: 4}' >on.yaml && ibccsweep generate on.yaml -o g
  mkdir etc && cp g/conf/opensm_cc0.conf etc/real.conf
  prepare true
  exits 0 run
  then_sweep ./site-opensm reload
  ports_are_back
  files_state | diff files.before -
}

test_failing_benchmark() {
  prepare false
  exits 1 run
  all_is_back
}

ended_by() {
  prepare "$hang"
  start_and_await_trial
  kill "-$1" "$runner"
  runner_exits $((128 + $(kill -l "$1")))
}

test_sigint() { ended_by INT; all_is_back; }
test_sigterm() { ended_by TERM; all_is_back; }
test_sighup() { ended_by HUP; all_is_back; }

test_sigkill() {
  ended_by KILL
  eventually lock_is_free
  has r/run.log 'guardian is cleaning up'
  all_is_back
}

test_sigkill_at_many_moments() {
  local delay
  prepare true
  for delay in 0.02 0.05 0.1 0.15 0.2 0.25 0.3 0.35 0.4 0.5 0.6 0.7 0.8; do
    rm -rf r
    start_run
    sleep $delay
    kill -KILL "$runner" 2>/dev/null || true
    wait "$runner" 2>/dev/null || true
    # The next run starts at once, and must wait for the guardian rather than snapshot its work.
  done
  exits 0 run
  all_is_back
}

test_signals_and_a_closed_pipe_do_not_cut_the_restore_short() {
  prepare "$hang"
  mkfifo pipe
  ibccsweep run c.yaml -o r --yes >pipe 2>&1 &
  runner=$!
  head -n 1 pipe >/dev/null
  eventually test -s job.pid
  until is_gone "$runner"; do
    kill -HUP "$runner" 2>/dev/null || true
    pkill -TERM -P "$runner" -f internal || true
    sleep 0.01
  done
  runner_exits 129
  eventually lock_is_free
  all_is_back
}

test_opensm_dying() {
  prepare "test {{trial}} != 2 || kill -KILL \$(cat site.pid)"
  exits 0 run
  equal "$(sql 'SELECT status FROM trials')" 'ok not-applied ok ok'
  has err 'subnet manager is gone'
  all_is_back
}

test_a_full_disk() {
  unshare --map-root-user --mount true || skip 'mount namespaces are not allowed here'
  unshare --map-root-user --mount bash -euo pipefail -c "
    source '$PROJECT/tests/scenarios/helpers.sh'; source '${BASH_SOURCE[0]}'; on_a_small_disk"
}

# The results, the site's config and the journal all share the disk that fills up.
on_a_small_disk() {
  mkdir disk && mount -t tmpfs -o size=1m tmpfs disk
  mkdir disk/{etc,r,state} && ln -s disk/etc disk/r . && mount --bind disk/state "$IBCCSWEEP_EMULATED/state"
  prepare 'test {{trial}} != 2 || cat /dev/zero >disk/filler || true'
  exits 1 run
  has err 'No space left on device'
  all_is_back
  rm disk/filler
  exits 0 run
  equal "$(sql "SELECT count(*) FROM trials WHERE status = 'ok'")" 3
}

# All but the workload, which the restore must then end.
kill_everything() {
  start_and_await_trial
  kill -STOP "$runner"
  pkill -KILL -P "$runner" -f 'internal|opensm'
  kill -KILL "$runner"
  runner_exits 137
}

test_everything_killed_and_then_restore() {
  prepare "$hang"
  kill_everything
  kill -KILL "$(cat site.pid)"
  exits 1 ibccsweep doctor site.yaml
  has out 'state +failed .*ibccsweep restore'
  mkdir unrelated
  exits 0 ibccsweep restore unrelated
  has out 'No restore is pending'
  exits 0 ibccsweep restore r/
  all_is_back
}

test_run_finishes_a_pending_restore_first() {
  prepare "$hang"
  kill_everything
  rm job.pid
  campaign site.yaml "$(job true)"
  exits 0 ibccsweep run c.yaml -o other --yes
  # Had it taken the killed run's config for the base, it would have inherited that threshold.
  has other/trials/000002/opensm.conf 'threshold 0x0f'
  all_is_back
}

test_managed_normal_end() {
  prepare_managed true
  exits 0 run
  managed_is_back
}

test_managed_sigkill() {
  prepare_managed "$hang"
  start_and_await_trial
  kill -KILL "$runner"
  runner_exits 137
  eventually lock_is_free
  managed_is_back
}

test_managed_opensm_dying() {
  prepare_managed "test {{trial}} != 2 || pkill -KILL -P \$PPID -x opensm"
  exits 0 run
  equal "$(sql 'SELECT status FROM trials')" 'ok not-applied ok ok'
  managed_is_back
}

test_managed_everything_killed_and_then_restore() {
  prepare_managed "$hang"
  kill_everything
  exits 0 ibccsweep restore
  managed_is_back
}

test_ports_are_found_by_guid_when_lids_change() {
  prepare "$hang" 'apply: direct'
  start_and_await_trial
  ./site-opensm stop
  swap_lids() {
    printf '0x0000000000100003 0x000%s 0x000%s\n\n0x0000000000100005 0x000%s 0x000%s\n' "$1" "$1" "$2" "$2" >"$OSM_CACHE_DIR/guid2lid"
    ./site-opensm restart
    eventually is_master
    has <(smpquery nodedesc "$1") 'h2 mlx4_0'
  }
  swap_lids 5 4
  kill -TERM "$runner"
  runner_exits 143
  ./site-opensm stop
  swap_lids 4 5
  ports_are_back
}

test_a_node_that_joins_gets_cc_off_and_is_listed() {
  prepare "test {{trial}} != 1 || { echo relink h3 >\$IBCCSWEEP_CONSOLE; sleep 0.5; }"
  then_sweep console unlink h3
  exits 0 run
  has err 'h3 mlx4_0 .* joined during the run; it gets CC off'
  equal "$(ibccquery CACongestionSetting 5 | grep -c 'Timer:\.*0$')" 16
  has <(ibccquery CongestionControlTable 5) 'CCTI_Limit:\.+0$'
}

test_what_cannot_be_restored_is_listed_and_stays_pending() {
  prepare "test {{trial}} != 3 || echo unlink h3 >\$IBCCSWEEP_CONSOLE"
  echo 'hosts: [h1, h2]' >>site.yaml
  exits 3 run
  has err 'h3 mlx4_0 \(0x0000000000100005, LID 5\): not on the fabric'
  files_state | diff files.before -
  exits 3 run

  then_sweep console relink h3
  : >site.actions
  exits 0 ibccsweep restore r
  is_empty site.actions
  all_is_back
}

test_a_restore_can_be_abandoned() {
  prepare "test {{trial}} != 3 || echo mute h3 >\$IBCCSWEEP_CONSOLE"
  echo 'hosts: [h1, h2]' >>site.yaml
  exits 3 run
  has err 'h3 mlx4_0 .*found silence'
  exits 0 ibccsweep restore --abandon
  no_journal
}

test_the_window_closes_with_the_fabric_back() {
  prepare "$hang"
  exits 0 run --for 10s
  equal "$(sql 'SELECT status, reason FROM trials')" 'ok| interrupted|the window closed'
  all_is_back
  exits 2 run --for 100ms
  has err 'window is too short'
}

test_a_stopped_run_is_ended_when_the_window_closes() {
  prepare "$hang"
  start_run --for 10s
  eventually test -s job.pid
  kill -STOP "$runner"
  eventually no_journal
  runner_exits 137
  eventually lock_is_free
  all_is_back
}

test_output_that_nobody_reads_does_not_hold_up_the_restore() {
  local signal
  prepare "$hang"
  mkfifo pipe
  exec 8<>pipe
  dd if=/dev/zero of=pipe oflag=nonblock bs=4096 2>/dev/null || true
  for signal in TERM KILL; do
    rm -rf r job.pid
    ibccsweep run c.yaml -o r --yes >pipe 2>&1 8>&- &
    runner=$!
    eventually test -s job.pid
    # A pipe with no reader hangs whoever opens it, as a file system on a broken fabric would.
    rm r/run.log && mkfifo r/run.log
    kill "-$signal" "$runner"
    runner_exits $((128 + $(kill -l $signal)))
    eventually lock_is_free
    ports_are_back
  done
  has <(cat r/run.log) 'restored and verified'
}

test_a_restart_command_that_restarts_nothing_is_found_out_first() {
  prepare 'touch ran' 'timeout: 2s'
  sed -i 's|\[./site-opensm, restart\]|["true"]|' site.yaml
  exits 2 run
  has err 'the same subnet manager is still running'
  absent ran
  all_is_back
}

test_a_restart_that_fails_once_is_tried_again() {
  prepare 'touch flaky'
  printf '#!/bin/sh\nif rm flaky; then ./site-opensm stop; exit 1; fi\n./site-opensm restart; sleep 0.5\n' >restart
  chmod +x restart
  sed -i 's|\[./site-opensm, restart\]|[./restart]|' site.yaml
  exits 0 run
  has err 'trying again'
  all_is_back
}

test_a_node_that_joins_and_leaves_again_is_listed() {
  prepare "case {{trial}} in 1) echo relink h3;; 3) echo unlink h3;; esac >\$IBCCSWEEP_CONSOLE; sleep 0.5"
  then_sweep console unlink h3
  exits 3 run
  has err 'h3 mlx4_0 .*not on the fabric'
  then_sweep console relink h3
  exits 0 ibccsweep restore
  has <(ibccquery CongestionControlTable 5) 'CCTI_Limit:\.+0$'
}

test_an_exempt_port_that_wakes_up_keeps_no_trials_settings() {
  commands_site 'apply: restart' 'exempt: [h3, h5]'
  console mute h3
  console mute h5
  campaign site.yaml "$(job "echo answer h3 >\$IBCCSWEEP_CONSOLE; sleep 0.1; ibccquery CT 5")"
  exits 0 run
  has r/trials/000002/w.out 'CCTI_Limit:\.+127$'
  has err 'h3 mlx4_0 .* gets CC off'
  has <(ibccquery CongestionControlTable 5) 'CCTI_Limit:\.+0$'
}

test_cleanup_runs_from_the_guardian_and_from_restore() {
  prepare "$hang"
  campaign site.yaml "$(job "$hang" "cleanup: [sh, -c, 'echo \$X >>{{campaign_dir}}/cleaned'], env: {X: 'trial={{trial}}'}")"
  start_and_await_trial
  kill -KILL "$runner"
  runner_exits 137
  eventually lock_is_free
  equal "$(xargs <cleaned)" 'trial=1 trial=2'
  rm job.pid
  kill_everything
  exits 0 ibccsweep restore
  equal "$(xargs <cleaned)" 'trial=1 trial=2 trial=2'
}

test_the_guard_hook_stops_the_run() {
  prepare 'test {{trial}} != 2 || touch sick'
  echo "hooks: {guard: [sh, -c, 'if test -e sick; then echo Lustre is down; exit 1; fi']}" >>c.yaml
  exits 1 run
  has err 'guard hook exited with status 1: Lustre is down'
  equal "$(sql 'SELECT count(*) FROM trials')" 2
  all_is_back
}

test_keys_are_honoured_and_kept_secret() {
  local lid secrets='5ec2e7c0ffee|1badd00dfeed|104190315331566'
  mkdir etc && printf 'cc_key 0x5ec2e7c0ffee\n# was 0x1badd00dfeed\nsa_key 0x1badd00dfeed\n' >etc/real.conf
  prepare "cat {{config}}; ps -eo args; stat -c %a \$IBCCSWEEP_EMULATED/state/*.journal etc/real.conf >modes"
  for lid in 1 2 3 4 5 6 7 8 9; do ibccconfig CongestionKeyInfo $lid 0x5ec2e7c0ffee 1 0 0; done
  exits 0 run -v
  equal "$(xargs <modes)" '600 640'
  { ibccsweep show r 0 --json && ibccsweep export r && ibccsweep plan c.yaml && ibccsweep doctor site.yaml; } >r/shown 2>&1
  cp err r/logged
  lacks r "$secrets"
  fabric_state -c 0x5ec2e7c0ffee | diff ports.before -

  sed -i /^cc_key/d etc/real.conf
  exits 2 ibccsweep run c.yaml -o other --yes
  has err 'is cc_key in the base file'
}

test_a_journal_that_is_removed_during_the_run() {
  # shellcheck disable=SC2016
  prepare 'rm -f $IBCCSWEEP_EMULATED/state/*.journal'
  exits 0 run
  all_is_back
}

test_a_run_that_can_open_no_more_files_says_that_a_restore_is_due() {
  prepare true
  # shellcheck disable=SC2016
  echo 'hooks: {after_trial: [sh, -c, "test {{trial}} != 2 || prlimit --nofile=3 --pid $PPID"]}' >>c.yaml
  exits 3 run
  has err 'ibccsweep restore|Too many open files'
  exits 0 ibccsweep restore
  all_is_back
}
