#!/usr/bin/env bash
# `tune` on an emulated site with real OpenSM, and what `deploy` makes of its answer.

# answer EXPRESSION: Python, over r/tune.json as `a`.
answer() { python3 -c "import json; a = json.load(open('r/tune.json')); print($1)"; }

# on_site [FLAG...]: runs the script on standard input within the emulator, once site.yaml is up.
on_site() {
  {
    # shellcheck disable=SC2016
    printf '%s\n' 'set -e' '. "$PROJECT/tests/scenarios/helpers.sh"' commands_site "echo 'hosts: h[1-7]' >>site.yaml"
    cat
  } >inside.sh
  exits 0 ibccsweep emulate two-switch.topo "$@" -- bash inside.sh
}

test_storage_gets_its_level_and_a_rollback_puts_the_tables_back() {
  on_site <<'SCRIPT'
tables() { smpquery sl2vl 4 && smpquery vlarb 4 && smpquery -D sl2vl 0,1 2 && smpquery -D vlarb 0,1 2 && fabric_state; }
lid_of() { ibnetdiscover -p | awk -v host="'$1" '$1 == "CA" && index($0, "( " host) { print $2; exit }'; }
level() { saquery --src-to-dst "$(lid_of "$1"):$(lid_of "$2")" | sed -n 's/^\ssl\.*0x//p;s/^\s\ssl\.*0x//p'; }
echo 'storage: h5' >>site.yaml
tables >before
ibccsweep tune site.yaml -o r --traffic "$PROJECT/configs/checkpoint-traffic.yaml" --budget 10 --yes
tables | diff before -
exits 1 ibccsweep inspect site.yaml --against r/tuned.conf
has out 'the SL of its path records +1 +0'

exits 0 ibccsweep deploy r/tuned.conf --site site.yaml --yes
has out 'Paths to and from storage have SL 1'
lacks etc/opensm.conf 'congestion_control|^cc_'
equal "$(level h2 h5) $(level h5 h2) $(level h2 h4)" '1 1 0'
if tables | cmp -s before -; then fail 'the tables have not changed'; fi
exits 0 ibccsweep inspect site.yaml
SIM_HOST='h2 mlx4_0' exits 0 ibccsweep inspect site.yaml
exits 2 ibccsweep tune site.yaml -o more --storage 'h[5,7]' --yes
has err 'only some of the storage servers'
exits 0 ibccsweep tune site.yaml -o again --for 1ms --yes
has out 'Storage has SL 1 already'

exits 0 ibccsweep rollback site.yaml --yes
tables | diff before -
equal "$(level h2 h5)" 0
absent etc/opensm.qos_policy.conf
SCRIPT
  equal "$(answer 'a["recommendation"], a["remedy"], a["scenarios"][0]["measured"]')" 'deploy service-level True'
  equal "$(sql 'SELECT DISTINCT status, verified FROM results')" 'ok|1'
}

test_the_model_is_fitted_to_devices_that_it_does_not_know() {
  echo '{buffer: 256KiB, noise: 3%}' >devices.yaml
  on_site --devices devices.yaml <<'SCRIPT'
scramble
fabric_state >before
ibccsweep tune site.yaml -o r --budget 10 --tolerate 95% --yes 2>log
fabric_state | diff before -
SCRIPT
  equal "$(grep -c 'OpenSM restarts up to [0-9]* times' log)" 1
  has r/tune.json 'fits them best with (215|256|304) KiB of buffer'
  equal "$(sql 'SELECT count(DISTINCT hotspot4_senders_gbps) FROM results WHERE point IS NULL AND repeat <= 3')" 3
}

test_switches_that_never_mark_are_found_out_at_once() {
  echo 'marking: false' >devices.yaml
  on_site --devices devices.yaml <<<'ibccsweep tune site.yaml -o r --budget 10 --tolerate 95% --yes'
  has <(answer 'a["verdict"]') '^Keep what you have. CC does not act on this fabric: in 6 trials'
  absent r/site-1
  absent r/tuned.conf
}

test_a_service_level_is_measured_without_turning_cc_on() {
  echo 'marking: false' >devices.yaml
  on_site --devices devices.yaml <<<'ibccsweep tune site.yaml -o r --storage h5 --tolerate 95% --budget 10 --yes'
  equal "$(answer 'a["recommendation"], a["remedy"]') $(sql 'SELECT count(*), count(point) FROM results')" 'deploy service-level 6|0'
}

test_a_bad_file_of_devices_starts_nothing() {
  local text
  for text in 'nois: 3%' 'noise: 3' 'buffer: 1' ''; do
    echo "$text" >devices.yaml
    exits 2 ibccsweep emulate two-switch.topo --devices devices.yaml -- touch started
    has err '^devices.yaml'
  done
  absent started
}
