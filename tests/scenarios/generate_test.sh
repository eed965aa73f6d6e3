#!/usr/bin/env bash
# `plan` and `generate`.

# What OpenSM makes of a config.
understood() { opensm -F "$1" -c understood.conf >/dev/null && grep -v '^#' understood.conf; }

test_every_example_passes_plan() {
  local example
  for example in "$PROJECT"/experiments/*.yaml; do exits 0 ibccsweep plan "$example"; done
  exits 0 ibccsweep plan "$PROJECT/experiments/llnl-grid.yaml" --json
  has out '"points": 2808'
  has out '"trials": 2809'
  has err 'threshold 0 turns marking off'
}

test_the_llnl_grid_matches_the_study() {
  printf '# mine\nsm_priority 7 # high\ncc_sw_cong_setting_threshold 0x2\nlmc 1' >base.conf
  exits 0 ibccsweep generate "$PROJECT/experiments/llnl-grid.yaml" --base base.conf -o g
  equal "$(find g/conf -type f | wc -l)" 2808
  # The checksum of the index that LLNL's script writes for two SLs.
  equal "$(sha256sum <g/index)" "95fc2025d5f7b8f68cfb2c26bd09105da55f6335814920eabee5b61bbe82927d  -"
  equal "$(sed -n '1p;$p' g/index.csv | paste -sd ' ')" \
    'point,conf_file,cct,ccti_timer,marking_rate,threshold 2807,conf/opensm_cc2807.conf,simula-llnl,8192,80,15'
  equal "$(head -n 4 g/conf/opensm_cc3.conf | paste -sd '|')" '# mine|sm_priority 7 # high|cc_sw_cong_setting_threshold 0x09|lmc 1'

  understood g/conf/opensm_cc2807.conf >got
  has got '^congestion_control TRUE'
  has got '^cc_sw_cong_setting_victim_mask 0x0+1FFFFFFFFE$'
  has got '^cc_sw_cong_setting_marking_rate 80$'
  has got '^cc_ca_cong_setting_control_map 0x0003$'
  has got '^cc_ca_cong_setting_ccti_timer 1 8192$'
  has got '^cc_cct (3:[0-9]+,){127}3:24$'
  lacks g/conf/opensm_cc2807.conf 'ccti_timer 2 '
}

test_keeps_the_key_and_the_permissions() {
  echo 'cc_key 0x1122334455' >base.conf
  chmod 640 base.conf
  exits 0 ibccsweep generate "$PROJECT/experiments/generate-only.yaml" --base base.conf -o g
  equal "$(stat -c %a g/conf/* | uniq -c | xargs)" '20 640'
  has g/conf/opensm_cc19.conf '^cc_key 0x1122334455$'
  has g/conf/opensm_cc19.conf '^cc_cct 0:0,0:1,0:2,0:4,0:8$'
  lacks g/index 1122334455
}

test_every_corpus_config_serves_as_a_base() {
  local base cc_lines='^(cc_[sc]|congestion_control|$)' corpus=$PROJECT/../shared/corpus/opensm-conf
  needs_corpus "$corpus"
  echo 'sweep: {threshold: [3]}' >c.yaml
  echo 'sweep: {opensm_mlnx_congestion_control: [2]}' >nvidia.yaml
  for base in "$corpus"/*; do
    if grep -q ^mlnx_congestion_control "$base"; then
      exits 2 ibccsweep generate c.yaml --base "$base" -o g
      has err "NVIDIA's OpenSM, which would ignore"
      exits 0 ibccsweep generate nvidia.yaml --base "$base" -o g
      sed 's/^mlnx_congestion_control 0/mlnx_congestion_control 2/' "$base" | diff - g/conf/opensm_cc0.conf
      continue
    fi
    exits 0 ibccsweep generate c.yaml --base "$base" -o g
    understood "$base" | grep -vE "$cc_lines" >wanted
    understood g/conf/opensm_cc0.conf | grep -vE "$cc_lines" | diff wanted -
    has understood.conf '^cc_sw_cong_setting_threshold 0x03'
  done
}

test_replaces_only_its_own_files() {
  echo 'sweep: {threshold: [1, 2, 3]}' >c.yaml
  exits 0 ibccsweep generate c.yaml -o g
  echo notes >g/conf/notes
  echo 'sweep: {threshold: [4, 5]}' >c.yaml
  exits 0 ibccsweep generate c.yaml -o g
  equal "$(cd g/conf && echo *)" 'notes opensm_cc0.conf opensm_cc1.conf'

  exits 2 ibccsweep generate c.yaml --base g/conf/opensm_cc1.conf -o g
  has err 'copy it elsewhere first'

  echo '# edited' >>g/conf/opensm_cc1.conf
  cp -a g before
  echo 'sweep: {threshold: [6, 7]}' >c.yaml
  exits 2 ibccsweep generate c.yaml -o g
  has err 'opensm_cc1.conf is in the way'
  diff -r before g

  mkdir other && ln -s ../victim other/index
  exits 2 ibccsweep generate c.yaml -o other
  absent victim
}

test_bad_input_writes_nothing() {
  local command
  campaign model.yaml 'sweep:' '  threshold: [1, 8, 16]' "$(job true)"
  for command in generate run; do
    exits 2 ibccsweep $command c.yaml -o r
    equal "$(sed -n 1p err | cut -d';' -f1)" 'c.yaml:3:21: threshold 16 is out of range (0-15)'
    equal "$(sed -n 3p err)" '                    ^'
    absent r
  done
  exits 2 ibccsweep generate "$PROJECT/experiments/generate-only.yaml" --base missing.conf -o r
  has err 'cannot read missing.conf'
  exits 2 ibccsweep genrate
  has err 'did you mean "generate"'
}

test_a_partition_template_may_have_a_queue_key() {
  echo 'Default=0x7fff,ipoib,Q_Key=0xDEADBEEF,sl={{var_sl}} : ALL=full;' >partitions.conf
  campaign '{fabric: {kind: emulated, topology: two-switch.topo}, subnet_manager: {files: {partition_config_file: partitions.conf}}}' \
    'sweep: {var_sl: [3]}'
  exits 0 ibccsweep generate c.yaml -o g
  has g/conf/opensm_cc0.partition_config.conf 'Q_Key=0xDEADBEEF,sl=3'
}

test_a_written_config_as_the_base_keeps_cc_off_on_other_service_levels() {
  campaign model.yaml 'settings: {service_levels: [0]}'
  exits 0 ibccsweep generate c.yaml -o first
  campaign model.yaml 'sweep: {ccti_increase: [5]}' 'objective: {maximize: ccti_increase}' "$(job true)" \
    'site: {fabric: {kind: model, topology: two-switch.topo}, subnet_manager: {base_config: tuned.conf}}'
  sed -i 1d c.yaml
  cp first/conf/opensm_cc0.conf tuned.conf
  exits 0 run
  exits 0 ibccsweep best r --conf again.conf
  mv again.conf tuned.conf
  exits 0 ibccsweep run c.yaml -o second
  exits 0 ibccsweep best second --snippet
  equal "$(grep ccti_increase out | grep -v ' 0$')" 'cc_ca_cong_setting_ccti_increase 0 5'
}
