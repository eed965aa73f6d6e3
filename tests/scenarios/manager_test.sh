#!/usr/bin/env bash
# Driving the subnet manager that a site really has: its units, and a reload that may not work.
export fabric=two-switch.topo

statuses() { sql 'SELECT status FROM trials'; }

# with_systemctl RELOAD RESTART: a site whose commands are `systemctl` with those arguments. Its
# stand-in notes them, and drives the real OpenSM.
with_systemctl() {
  commands_site
  mkdir bin
  cat >bin/systemctl <<'SCRIPT'
#!/bin/sh
echo "$*" >>units
if [ "$1" = kill ]; then exec ./site-opensm reload; fi
exec ./site-opensm restart
SCRIPT
  chmod +x bin/systemctl
  PATH=$PWD/bin:$PATH
  sed -i "s|\./site-opensm, reload|systemctl, $1|; s|\./site-opensm, restart|systemctl, $2|" site.yaml
  campaign site.yaml 'sweep: {threshold: [1, 9]}' "$(job true)"
}

test_only_this_ports_unit_is_named() {
  with_systemctl "kill, --signal=HUP, 'opensm@*'" "restart, 'opensm@{{port_guid}}.service'"
  exits 0 run
  equal "$(sort -u units | paste -sd ,)" "kill --signal=HUP opensm@$(ibstat -p),restart opensm@$(ibstat -p).service"
  exits 0 ibccsweep doctor site.yaml
  has out "commands +ok .*systemctl restart opensm@$(ibstat -p)"
}

test_other_patterns_of_units_are_refused() {
  with_systemctl 'kill, --signal=HUP, opensm' "restart, 'opensm*'"
  exits 2 run
  has err 'subnet_manager.restart names units by a pattern'
  has err 'subnet_manager.reload signals the whole unit'
  absent units
}

# falls_back SCRIPT REASON: with that reload command, every trial must still be ok at the first try.
falls_back() {
  commands_site 'timeout: 20s'
  printf '#!/bin/sh\necho reload >>reloads\n%s\n' "$1" >reload.sh
  sed -i 's|\./site-opensm, reload|sh, reload.sh|' site.yaml
  campaign site.yaml 'baselines: []' 'sweep: {threshold: [1, 5, 9]}' "$(job true)"
  exits 0 run
  equal "$(statuses)" 'ok ok ok'
  has err "reload command does not work \(.*$2.*restarts OpenSM instead"
  equal "$(xargs <reloads)" reload
  is_master
}

test_a_reload_that_does_nothing() { falls_back true 'wanted .*, found'; }
test_a_reload_that_fails() { falls_back 'echo no such unit; exit 5' 'no such unit'; }

# On RHEL the signal also ends the unit's shell loop, and systemd then stops OpenSM.
test_a_reload_that_ends_the_unit() {
  falls_back './site-opensm reload; (sleep 0.2; ./site-opensm stop) &' 'the subnet manager (ended|is gone)'
}

test_a_reload_that_ends_the_unit_much_later() {
  commands_site
  campaign site.yaml 'baselines: []' 'sweep: {threshold: [1, 5, 9]}' "$(job 'test {{trial}} != 1 || ./site-opensm stop')"
  exits 0 run
  equal "$(statuses)" 'not-applied ok ok ok'
  equal "$(grep -c reload site.actions)" 1
}

test_two_hosts_without_a_switch() {
  cp "$PROJECT"/tests/faults/back-to-back.* .
  local inside=(ibccsweep emulate back-to-back.topo -- ibccsweep)
  exits 2 "${inside[@]}" run back-to-back.yaml -o r --yes
  has err 'no switch.*apply: direct'
  absent r
  exits 1 "${inside[@]}" doctor managed.yaml
  has out 'apply +failed .*apply: direct'
  sed -i 's/timeout: 2s/apply: direct/' back-to-back.yaml
  exits 0 "${inside[@]}" run back-to-back.yaml -o r --yes
  equal "$(sql 'SELECT status, verified FROM trials')" 'ok|1 ok|1'
}
