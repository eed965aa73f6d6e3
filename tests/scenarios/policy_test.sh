#!/usr/bin/env bash
# Rendered files, `verify`, and NVIDIA's dialect. Upstream's OpenSM runs in all of them: it obeys the
# QoS policy and the partitions, and ignores NVIDIA's options, of which only the files are judged.
export fabric=two-switch.topo

etc_state() { stat -c '%N %i %a %Y' etc/* && ls -A etc && cat etc/*; }
path_sl() { saquery --src-to-dst 1:6 | sed -n 's/.*\bsl\.\.*0x//p'; }
asks_sl="workloads: [{name: path, command: [saquery, --src-to-dst, '1:6'], metrics: {sl: '\\bsl\\.+(0x\\w+)'}}]"

# qos_site KEY: a site whose own policy gives SL 5, and whose `files` has the template under KEY.
qos_site() {
  mkdir etc
  printf 'qos-ulps\ndefault : 5\nend-qos-ulps\n' >etc/qos.conf
  printf 'sweep_interval 0\nqos TRUE\nqos_policy_file %s\n' "$PWD/etc/qos.conf" >etc/real.conf
  cp "$PROJECT/templates/qos-policy.conf" qos.in
  commands_site "files: {$1: qos.in}"
  etc_state >etc.before
}

qos_is_back() {
  etc_state | diff etc.before -
  equal "$(path_sl)" 5
}

sweeps_the_qos_policy() {
  qos_site "$1"
  campaign site.yaml 'sweep: {var_sl: [1, 3]}' 'baselines: []' "$asks_sl" 'objective: {maximize: path_sl}'
  exits 0 run
  equal "$(sql 'SELECT CAST(path_sl AS INT), verified FROM results ORDER BY point')" '1|1 3|1'
  equal "$(cat r/trials/*/files/"$2" | grep -o 'default.*' | sort | xargs)" 'default : 1 default : 3'
  qos_is_back

  rm qos.in # the index has it
  exits 0 ibccsweep best r --conf tuned.conf
  has "tuned.$2" 'default : 3'
}

test_a_file_that_an_option_names() {
  sweeps_the_qos_policy qos_policy_file qos_policy.conf
  has tuned.conf "^qos_policy_file $PWD/tuned.qos_policy.conf$"
  cp tuned.conf etc/real.conf
  ./site-opensm restart
  eventually is_master
  equal "$(path_sl)" 3
}

test_a_file_that_is_replaced() {
  sweeps_the_qos_policy etc/qos.conf qos.conf
  has out "Copy tuned.qos.conf to $PWD/etc/qos.conf"
}

test_files_are_back_after_sigkill() {
  qos_site 'etc/new.conf: qos.in, etc/qos.conf'
  campaign site.yaml 'settings: {var_sl: 2}' "$(job 'touch sending; exec sleep 100')"
  start_run
  eventually test -f sending
  equal "$(path_sl)" 2
  has etc/new.conf 'default : 2'
  kill -KILL "${runner:?}"
  runner_exits 137
  eventually grep -q 'restored and verified' r/run.log
  qos_is_back
}

test_a_file_that_cannot_be_put_back_does_not_keep_the_others() {
  qos_site 'etc/a.d/x.conf: qos.in, etc/qos.conf'
  mkdir etc/a.d && echo mine >etc/a.d/x.conf
  campaign site.yaml 'settings: {var_sl: 2}' 'baselines: []' "$(job 'mv etc/a.d away')"
  exits 3 run --fail-fast
  has err 'cannot put back .*/x.conf'
  qos_is_back
  mv away etc/a.d
  exits 0 ibccsweep restore
  equal "$(ls -A etc/a.d) $(cat etc/a.d/x.conf)" 'x.conf mine'
}

test_best_and_generate_replace_no_file_of_the_site() {
  local name
  sweeps_the_qos_policy qos_policy_file qos_policy.conf
  echo mine >new.qos_policy.conf
  for name in etc/qos.conf c.yaml new.conf; do
    exits 2 ibccsweep best r --conf $name
    has err 'is in (use|the way)'
  done
  qos_is_back
  exits 0 ibccsweep best r --conf tuned.conf
  exits 0 ibccsweep best r --conf tuned.2
  has tuned.2 '/tuned.2.qos_policy.conf$'

  cp "$PROJECT/templates/qos-policy.conf" qos.in
  exits 0 ibccsweep generate c.yaml -o g
  cp g/conf/opensm_cc1.conf etc/real.conf
  exits 2 ibccsweep generate c.yaml -o g
  has err 'opensm_cc1.qos_policy.conf is in use by the base file'
}

test_a_template_may_change_in_form_but_not_in_meaning() {
  qos_site qos_policy_file
  printf '# {{ ansible_managed }} Jos\xe9\n' >>qos.in
  campaign site.yaml 'settings: {var_sl: 2}' 'baselines: []' "$(job true 'timeout: 10s')"
  exits 0 run
  sed -i 's/$/ \r/' qos.in
  sed -i 's/hardware/Hardware/; s/10s/10 S/' site.yaml c.yaml
  exits 0 run
  sed -i 's/{{var_sl}}/7/' qos.in
  exits 2 run
  has err 'qos_policy_file, line 3: was +default : \{\{var_sl\}\}, now +default : 7$'
  sed -i 's/: 7/: {{var-sl}}/' qos.in
  exits 2 run
  has err 'qos.in:3: OpenSM would get these braces'
}

test_plan_warns_of_what_can_have_no_effect() {
  qos_site etc/qos.cnf
  sed -i '/^qos TRUE/d' etc/real.conf
  campaign site.yaml 'sweep: {var_sl: [1], var_idle: [1, 2], opensm_qos_max_vls: [4]}'
  exits 0 ibccsweep plan c.yaml
  has err 'there is no .*/qos.cnf'
  has err 'var_idle is swept, but no placeholder'
  has err 'opensm_qos_max_vls does nothing without opensm_qos'
  lacks err var_sl
}

test_an_edit_to_a_swapped_file_spoils_the_trial_and_is_kept() {
  qos_site etc/qos.conf
  campaign site.yaml 'settings: {var_sl: 2}' 'baselines: []' "$(job "test {{trial}} != 1 || echo '# mine' >>etc/qos.conf")"
  exits 0 run
  equal "$(sql 'SELECT status FROM trials')" 'not-applied ok'
  has etc/qos.conf.displaced-* '# mine'
  rm etc/qos.conf.displaced-*
  qos_is_back
}

test_the_routing_engine_is_really_changed() {
  commands_site
  campaign site.yaml 'sweep: {opensm_routing_engine: [dor, sssp]}' 'baselines: []' \
    "$(job "grep -o '[a-z]* tables configured' site.log | tail -n 1 >engine-{{opensm_routing_engine}}")"
  exits 0 run
  equal "$(cat engine-* | xargs)" 'dor tables configured sssp tables configured'
  equal "$(grep -o '[a-z]* tables configured' site.log | tail -n 1)" 'minhop tables configured'
}

test_verify_decides_whether_a_trial_counts() {
  commands_site "timeout: 2s, verify: [sh, -c, 'echo saw {{threshold}}; test ! -e spoiled -a {{threshold}} != 9']"
  campaign site.yaml 'sweep: {threshold: [1, 9]}' 'baselines: []' "$(job 'touch ran-{{threshold}}')"
  exits 1 run
  equal "$(sql 'SELECT DISTINCT point, status, verified FROM results ORDER BY point')" '0|ok|1 1|not-applied|0'
  has err 'verify command.*saw 9'
  absent ran-9

  rm -r r
  campaign site.yaml 'baselines: []' "$(job 'touch {{trial_dir}}/spoiled')"
  exits 1 run
  has err 'spoiled during the traffic.*verify command'
  has r/trials/000001/verify.log 'saw 15'
}

# nvidia_site [KEYS]
nvidia_site() {
  mkdir etc
  printf 'sweep_interval 0\nmlnx_congestion_control 0\ncongestion_control_policy_file (null)\n' >etc/real.conf
  echo 'parameters: (ALPHA,{{var_alpha}})' >policy.in
  commands_site "files: {congestion_control_policy_file: policy.in}${1:+, $1}"
  # Notes the switch and the policy that each new OpenSM is given.
  cat >note <<'END'
policy=$(sed -n 's/^congestion_control_policy_file //p' etc/opensm.conf)
echo "$(sed -n 's/^mlnx_congestion_control //p' etc/opensm.conf)$(grep -so 'ALPHA,[0-9]*' "$policy")" >>given
END
  sed -i 's/^set -eu$/set -eu; sh note/' site-opensm
  campaign site.yaml 'sweep: {var_alpha: [7]}' 'objective: {maximize: trial}' "$(job true)"
  etc_state >etc.before
}

test_an_nvidia_policy_is_swept_unverified_and_turned_off_again() {
  local view
  nvidia_site
  exits 0 run
  # The trial of the restart command, cc-off, the point, off, and the site's own.
  equal "$(uniq given | xargs)" '0 1 2ALPHA,7 1 0'
  etc_state | diff etc.before -
  lacks r/trials 'cc_sw_|^congestion_control (TRUE|FALSE)'
  equal "$(sql 'SELECT status, verified FROM results')" 'ok|0 ok|0'
  for view in 'list r' 'show r 0' 'best r' 'export r' 'compare r r' 'status r'; do
    # shellcheck disable=SC2086
    ibccsweep $view >shown 2>&1
    has shown '[Nn]ot verified'
  done
  has <(ibccsweep best r --json) '"verified": false'
  has <(ibccsweep status r --json) '"verified": false'
  exits 0 ibccsweep best r --conf tuned.conf
  has tuned.conf '^mlnx_congestion_control 2$'
  has tuned.congestion_control_policy.conf 'ALPHA,7'
}

test_verify_stands_in_for_the_read_back() {
  nvidia_site 'verify: [grep, -q, ^mlnx_congestion_control, opensm.conf]'
  exits 0 run
  equal "$(sql 'SELECT status, verified FROM results')" 'ok|1 ok|1'
  exits 0 ibccsweep list r
  lacks out 'Not verified'
  has <(ibccsweep best r --json) '"verified": true'
}

# OpenSM ignores an option in upper case, so the restore must not count on it.
test_a_policy_at_the_path_that_the_config_names_is_enabled() {
  nvidia_site
  echo 'parameters: (ALPHA,1)' >etc/cc.conf
  sed -i "s|(null)|$PWD/etc/cc.conf|; s/mlnx_congestion_control 0/MLNX_congestion_control 2/" etc/real.conf
  sed -i 's|congestion_control_policy_file:|etc/cc.conf:|' site.yaml
  exits 0 run
  equal "$(uniq given | xargs)" 'ALPHA,1 1ALPHA,1 2ALPHA,7 1ALPHA,1 ALPHA,1'
  sed -i 's/MLNX_congestion_control 2/mlnx_congestion_control 0/' etc/real.conf
  exits 0 ibccsweep generate c.yaml -o g
  has g/conf/opensm_cc0.conf '^mlnx_congestion_control 2$'
}

test_the_standard_options_never_go_into_a_config_of_nvidias() {
  echo 'mlnx_congestion_control 0' >base.conf
  campaign laptop.yaml 'sweep: {threshold: [1]}' 'objective: {maximize: trial}' "$(job true)"
  exits 0 run
  exits 2 ibccsweep best r --base base.conf --conf tuned.conf
  has err "for NVIDIA's OpenSM, which would ignore"
  exits 2 ibccsweep generate c.yaml --base base.conf -o g
  absent g
}

test_options_that_the_other_opensm_would_ignore_are_refused() {
  printf '#!/bin/sh\necho OpenSM 5.21.0.MLNX20241126\n' >vendor-opensm && chmod +x vendor-opensm
  campaign '{fabric: {kind: hardware}, subnet_manager: {binary: ./vendor-opensm}}' 'sweep: {threshold: [1]}' "$(job true)"
  exits 2 run
  has err "c.yaml:2:.*NVIDIA's OpenSM, which would ignore cc_sw_cong_setting_threshold"

  campaign managed.yaml 'sweep: {opensm_mlnx_congestion_control: [1, 2]}' "$(job true)"
  exits 2 run
  has err 'is upstream OpenSM, and would ignore'

  campaign managed.yaml 'settings: {opensm_qos_policy_file: /etc/qos.conf}' "$(job true)"
  exits 2 run
  has err 'would ignore qos_policy_file unless qos is TRUE'

  nvidia_site
  campaign site.yaml 'sweep: {var_alpha: [7], opensm_mlnx_congestion_control: [0, 2]}' "$(job true)"
  exits 2 run
  has err '0 means ignore'
  campaign site.yaml 'sweep: {var_alfa: [7]}' "$(job true)"
  exits 2 run
  has err 'policy.in:1: .*no var_alpha'
  absent given
}
