#!/usr/bin/env bash
# Deploy installs what was judged, and rollback works whatever has happened to the files since. The
# site has NVIDIA's dialect, with a policy of its own.
export fabric=dcqcn.topo

held() { ibccsweep inspect site.yaml --against off.conf --json | sed -n "s/.*\"$1\": \([0-9]*\).*/\1/p" | sort -u || true; }
deploy() { ibccsweep deploy "$@" --site site.yaml --yes; }
roll_back() { exits 0 ibccsweep rollback site.yaml --yes; }
etc_contents() { find etc -type f -exec md5sum {} + | sort; }

# winner DIRECTORY RPG_GD: writes DIRECTORY/tuned.conf from the site's files, with simulated numbers.
winner() {
  campaign '{fabric: {kind: model, topology: dcqcn.topo, routes: minhop, simulate: 100us}, subnet_manager: {base_config: etc/opensm.conf}}' \
    'baselines: []' "sweep: {rpg_gd: [$2]}" 'workloads: [{name: w, flows: {v: {from: h1, to: h9}}}]' 'objective: {maximize: v_gbps}'
  exits 0 ibccsweep run c.yaml -o "$1"
  exits 0 ibccsweep best "$1" --conf "$1/tuned.conf" --force
}

prepare() {
  mkdir -p etc/policies
  echo 'mlnx_congestion_control 1' >off.conf
  sed 's/rpg_gd: .*/rpg_gd: 9/; s/$/\r/' "$PROJECT/tests/releases/1.1.0/dcqcn/policy.conf" >etc/policies/cc.conf
  printf 'sweep_interval 0\nmlnx_congestion_control 2\ncongestion_control_policy_file %s\n' "$PWD/etc/policies/cc.conf" >etc/real.conf
  commands_site 'timeout: 5s'
  etc_contents >etc.before
  winner a 10
}

is_as_at_first() {
  rm -f etc/*.displaced-*
  etc_contents | diff etc.before -
  equal "$(held rpg_gd)" 9
}

test_the_policy_keeps_the_sites_bytes_and_the_diff_has_whole_paths() {
  prepare
  printf '# a later comment\r\n' >>etc/policies/cc.conf
  exits 0 deploy a/tuned.conf
  has err "^\+congestion_control_policy_file $PWD/etc/opensm.congestion_control_policy.conf$"
  sed 's/rpg_gd: 9/rpg_gd: 10/' etc/policies/cc.conf | cmp - etc/opensm.congestion_control_policy.conf
}

test_later_edits_to_the_policy_are_never_undone() {
  prepare
  winner b 12
  sed -i 's/rpg_hai_rate: [0-9]*/rpg_hai_rate: 77/' etc/policies/cc.conf
  exits 2 deploy a/tuned.conf --unmeasured
  has err 'cc.conf has been changed since'
  has err '^-rpg_hai_rate: 77'

  winner c 13
  exits 0 deploy c/tuned.conf
  exits 2 deploy a/tuned.conf
  roll_back
  sed -i 's/rpg_hai_rate: 77/rpg_hai_rate: 50/' etc/policies/cc.conf
  # An earlier deploy from the same policy is no edit of the site's.
  exits 0 deploy a/tuned.conf
  exits 0 deploy b/tuned.conf
  equal "$(held rpg_gd)" 12
}

test_only_what_was_judged_and_measured_is_deployed_unasked() {
  prepare
  sed '/rehearsal/d' site.yaml >real.yaml
  exits 2 env -u IBCCSWEEP_EMULATED ibccsweep deploy a/tuned.conf --site real.yaml --yes
  has err 'only simulated.*--unmeasured'

  winner b 12
  cp b/tuned.congestion_control_policy.conf a
  exits 2 deploy a/tuned.conf
  has err 'is not the file that was judged'
  is_as_at_first
  exits 0 deploy a/tuned.conf --unmeasured
  has <(ibccsweep rollback site.yaml --history) 'deploy .* edited'
}

test_rollback_needs_no_sound_file() {
  local damage
  prepare
  for damage in 'rm etc/real.conf' ': >etc/real.conf' 'head -c 200 /bin/sh >etc/real.conf' 'truncate -s 40 etc/real.conf' \
    'rm etc/opensm.cong*' 'echo junk >>etc/opensm.congestion_control_policy.conf' 'rm -r etc/policies' ': >etc/policies/cc.conf'; do
    exits 0 deploy a/tuned.conf
    equal "$(held rpg_gd)" 10
    sh -c "$damage"
    roll_back
    rm -f etc/policies/*.displaced-*
    is_as_at_first
  done
}

test_rollback_drops_an_edit_that_stops_opensm() {
  prepare
  sed -i 's/timeout: 5s/timeout: 1s/' site.yaml
  exits 0 deploy a/tuned.conf
  echo 'guid 0x1234' >>etc/real.conf
  roll_back
  has err 'OpenSM did not start with those edits'
  has <(cat etc/*.displaced-*) '^guid 0x1234$'
  is_as_at_first
}

test_a_restore_keeps_what_the_admin_has_mended_since_it_failed() {
  prepare
  exits 0 deploy a/tuned.conf
  mv site-opensm working
  exits 3 ibccsweep rollback site.yaml --yes
  mv working site-opensm
  echo 'sm_priority 7' >>etc/real.conf
  exits 0 ibccsweep restore
  has etc/real.conf '^sm_priority 7$'
  equal "$(held rpg_gd)" 9
}

test_rollback_tells_a_deleted_line_from_a_cut() {
  prepare
  printf 'sm_priority 3\nlog_max_size 5\n' >>etc/real.conf
  exits 0 deploy a/tuned.conf
  sed -i '$d' etc/real.conf
  roll_back
  has out 'Their other changes stay \(log_max_size\)'
  lacks etc/real.conf log_max_size
  has err '^\+rpg_gd: 9'

  exits 0 deploy a/tuned.conf
  sed -i '1i # a comment' etc/real.conf
  truncate -s -8 etc/real.conf
  roll_back
  has out 'broken or cut off'
  has etc/real.conf '^sm_priority 3$'
}

test_a_policy_is_named_after_its_own_config_and_shown_if_it_is_in_the_way() {
  prepare
  ln -s real.conf etc/opensm.conf.1
  sed -i 's|etc/opensm.conf|&.1|' site.yaml
  echo 'my draft' >etc/opensm.conf.1.congestion_control_policy.conf
  exits 0 deploy a/tuned.conf
  has etc/real.conf '/opensm.conf.1.congestion_control_policy.conf$'
  has err '^-my draft$'
}

test_edits_to_a_deployed_policy_are_safe_from_a_config_that_was_never_judged() {
  prepare
  exits 0 deploy a/trials/000001/opensm.conf
  has err 'only simulated'
  exits 0 ibccsweep generate c.yaml -o g
  sed -i 's/rpg_min_rate: [0-9]*/rpg_min_rate: 4000/' etc/opensm.congestion_control_policy.conf
  exits 2 deploy g/conf/opensm_cc0.conf
  has err 'may never have been measured'
  has err '^-rpg_min_rate: 4000'
}

test_a_damaged_record_of_another_port_is_no_obstacle() {
  prepare
  exits 0 deploy a/tuned.conf
  mkdir "$IBCCSWEEP_EMULATED/state/deploys/0x0000000000009999"
  touch "$IBCCSWEEP_EMULATED/state/deploys/0x0000000000009999/1.rollback"
  roll_back
  is_as_at_first
}

test_rollback_follows_a_link_that_was_redirected() {
  prepare
  exits 0 deploy a/tuned.conf
  mkdir etc/v2
  cp etc/real.conf etc/v2
  ln -sf v2/real.conf etc/opensm.conf
  roll_back
  cmp etc/real.conf etc/v2/real.conf
  equal "$(held rpg_gd)" 9
  rm -r etc/v2
  ln -sf real.conf etc/opensm.conf
  is_as_at_first
}

test_a_deploy_that_was_undone_is_in_the_history() {
  prepare
  console refuse-sets h2 0x1c
  exits 1 deploy a/tuned.conf
  console refuse-sets h2 0
  exits 0 deploy a/tuned.conf
  roll_back
  exits 0 ibccsweep rollback site.yaml --history
  equal "$(grep -oE '(undone )?(deploy|rollback) ' out | xargs)" 'undone deploy deploy rollback'
}

# The restart command gives every port new keys, as NVIDIA's OpenSM may under a random seed.
test_keys_that_change_at_each_restart_are_followed() {
  prepare
  eventually test -s "$OSM_CACHE_DIR/neighbors"
  cp "$OSM_CACHE_DIR/neighbors" etc
  ibnetdiscover -p | awk '{ print $4 }' | sort -u >guids
  printf 'm_key_per_port TRUE\ncc_key_enable 2\n' >>etc/real.conf
  cat >restart.sh <<SCRIPT
set -e
. "$PROJECT/tests/scenarios/helpers.sh"
while read -r guid; do console mkey \$guid 0; done <guids
OSM_CACHE_DIR=$OSM_CACHE_DIR ./site-opensm restart
eventually is_master
for kind in mkey cckey; do
  while read -r guid; do printf '%s 0xfeed%04x%04x\n' \$guid \$RANDOM \$RANDOM; done <guids >keys
  while read -r guid key; do console \$kind \$guid \$key; done <keys
  mv keys etc/guid2\$kind
done
SCRIPT
  sed -i 's|\./site-opensm, restart|bash, restart.sh|' site.yaml
  bash restart.sh
  unset OSM_CACHE_DIR # The key files lie beside the config, as under UFM.
  exits 0 deploy a/tuned.conf
  equal "$(held rpg_gd)" 10
  roll_back
  equal "$(held rpg_gd)" 9
  lacks err 0xfeed
}

test_ibdiagnet_gets_the_port_and_the_keys_and_leaves_none_behind() {
  prepare
  sed -i 's/timeout: 5s/&, read_back: ibdiagnet/; s/kind: hardware/&, exempt: [s2, "h[2-9]"]/' site.yaml
  printf 'cc_key 0xfeedface77\nM_KEY 0xfeedface88\n' >>etc/real.conf
  {
    printf 'START_PORTS\nPortGuid,MKey\n0x1,0xfeedface99\nEND_PORTS\n'
    sed 's/51201,409601,99,51202,409602,98/51200,409600,100,51200,409600,100/' "$PROJECT/tests/fuzz/samples/ibdiagnet2.db_csv" |
      grep -v '^0x0*200000,2,'
  } >dump.csv
  mkdir bin
  cat >bin/ibdiagnet <<SCRIPT
#!/bin/sh
echo "\$@" >$PWD/arguments
cp "\$9/guid2cckey" $PWD/given-keys
cp $PWD/dump.csv "\$3/ibdiagnet2.db_csv"
SCRIPT
  chmod +x bin/ibdiagnet
  sed -i '/^mlnx_cong/s/2/0/; /policy_file/d' etc/real.conf
  campaign site.yaml 'settings: {enable_clamp_tgt_rate: 0, rate_reduce_monitor_period: 77}' 'baselines: []' "$(job true)"
  PATH=$PWD/bin:$PATH exits 0 run
  has arguments "-i $(ibstat -l) -p [01] --security_keys "
  has given-keys '^0x0*100003 0x0*feedface77$'
  has r/trials/*1/ibdiagnet/ibdiagnet2.db_csv '^START_CC_HCA_RP_PARAMETERS'
  lacks r feedface
  lacks arguments feedface
}

test_ufm_draws_no_false_alarm_and_no_stray_copy() {
  exits 0 ibccsweep init ufm -o ufm
  cd ufm || return
  sh rehearsal-ufm.sh
  grep -v '^#' rehearsal-opensm.conf | sort >options.before
  sed -i 's/^log_max_size .*/log_max_size 1/' rehearsal-opensm.conf # The next start changes it back.
  sed -i 's/duration: 20s/simulate: 200us/; /subject_to/,$d' campaign.yaml
  {
    ibccsweep run campaign.yaml --site ufm-rehearsal.yaml -o r --yes
    ibccsweep best r --conf tuned.conf --force
    ibccsweep deploy tuned.conf --site ufm-rehearsal.yaml --yes
    sh rehearsal-ufm.sh
    ibccsweep inspect ufm-rehearsal.yaml
    ibccsweep rollback ufm-rehearsal.yaml --yes
  } >said 2>&1 || fail "$(tail said)"
  equal "$(sql 'SELECT status, verified, count(*) FROM results GROUP BY 1, 2')" 'ok|1|6'
  lacks said someone
  grep -v '^#' rehearsal-opensm.conf | sort | diff options.before -
  equal "$(ls -d ./*rehearsal-opensm.c*) $(find . -maxdepth 1 -name '.?*' | wc -l)" './rehearsal-opensm.conf 0'

  # An option that UFM sets back cannot be swept, and that too leaves nothing behind.
  campaign ufm-rehearsal.yaml 'settings: {opensm_log_max_size: 5, rpg_gd: 10}' 'baselines: []' "$(job true)"
  exits 1 ibccsweep run c.yaml -o other --yes --fail-fast
  has err 'restart command has rewritten log_max_size'
  sed -i '$i sed -i "/^mlnx_congestion_control/s/2/0/" rehearsal-opensm.conf' rehearsal-ufm.sh
  exits 1 ibccsweep deploy tuned.conf --site ufm-rehearsal.yaml --yes
  has err 'files and ports are as they were.*has rewritten mlnx_congestion_control'
  equal "$(ls -d ./*rehearsal-opensm.c*)" ./rehearsal-opensm.conf
}

test_a_master_in_a_switch_gets_advice() {
  SIM_HOST=s2 opensm -f switch.log >/dev/null 2>&1 &
  eventually is_master
  touch rehearsal-opensm.conf
  exits 1 ibccsweep doctor rehearsal.yaml
  has out 'runs in the switch s2'
  has out 'no ib sm'
  kill $!
}
