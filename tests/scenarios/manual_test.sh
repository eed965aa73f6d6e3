#!/usr/bin/env bash
# The manual's examples, taken out of its pages and run as they are written.

# block PAGE LANGUAGE N: the page's N-th block of code in that language.
block() {
  awk -v fence='```'"$2" -v wanted="$3" '
    /^```/ { inside = $0 == fence && ++count == wanted; next }
    inside { print; found = 1 }
    END { exit !found }' "$PROJECT/$1"
}

# as_new_user: an empty directory, but for the dump and the traffic that the pages speak of.
as_new_user() {
  mkdir user
  cp two-switch.topo user/fabric.topo
  block README.md yaml 1 >user/traffic.yaml
  cd user || return
}

# follow PAGE [N...]: runs those of the page's shell blocks, or all of them, in one shell as a reader would.
# What they print is in `out`.
follow() {
  local page=$1 number
  shift
  if (($# == 0)); then
    for ((number = 1; ; ++number)); do block "$page" sh $number || break; done
  else
    for number; do block "$page" sh "$number"; done
  fi >example.sh
  exits 0 bash -euo pipefail example.sh
}

without_figures() { sed -E 's/[-+]?[0-9][0-9.]*/N/g; s/ +/ /g' | paste -sd ' '; }

test_the_readme_runs_and_shows_what_tune_prints() {
  as_new_user
  follow README.md 1
  has tuned/tuned.conf '^qos TRUE'
  block README.md text 1 >shown
  equal "$(head -n "$(wc -l <shown)" out | without_figures)" "$(without_figures <shown)"
}

# runbook_steps N...: the runbook's blocks for the cluster, with the rehearsal's site in its place.
# Seconds stand for the days, a job list for Slurm, and `load` for the jobs' traffic.
runbook_steps() {
  local number
  printf '%s\n' '1|alice|train|h[1,4]' '2|bob|cfd|h[2-3,6-7]' >jobs.txt
  {
    echo 'cp rehearsal.yaml site.yaml; sh rehearsal-opensm.sh restart'
    for number; do block docs/runbook.md sh "$number"; done |
      sed -E 's/^(ibccsweep hotspots .*)--for 24h/ibccsweep load ..\/traffic.yaml; \1--for 1s --job-list jobs.txt/
        s/^ibccsweep tune .*/& --budget 20/; s/^ibccsweep (tune site|deploy|rollback).*/& --yes/'
  } >steps.sh
  exits 0 ibccsweep emulate ../fabric.topo -- sh -e steps.sh
}

test_the_runbook_leads_from_the_complaint_to_the_week_after() {
  as_new_user
  follow docs/runbook.md 1
  cd cluster || return
  runbook_steps 2 3 5 6 7 8 9
  has before.html 'caused by job 2 \(bob, cfd\)'
  has out '^Try tuned/tuned.conf'
  has out '^Deploy measured/tuned.conf'
  has <(xargs -d '\n' <out) 'The load was alike'
  has out '^train \(alice\) .* [3-9](\.[0-9])? times as fast'
  has out '^Rolled back'
}

test_the_runbooks_rehearsal_runs() {
  as_new_user
  follow docs/runbook.md 1
  cd cluster || return
  runbook_steps 2
  follow docs/runbook.md 4
  has out '^Deploy rehearsed/tuned.conf'
  has out 'Paths to and from storage have SL 1'
  has out '^Rolled back'
}

test_the_page_on_tune_runs() {
  as_new_user
  follow docs/tune.md
  has out '^Campaign search'
}

test_the_rehearsal_of_ufm_runs() {
  as_new_user
  follow docs/sites.md
  has out '^Deployed tuned/tuned.conf'
  has out '^Rolled back'
  lacks err someone
}

test_the_first_campaign_runs() {
  as_new_user
  follow docs/campaigns.md
  has best.conf '^congestion_control TRUE'
  has results/report.html '<html'

  block docs/campaigns.md yaml 1 >example.yaml
  exits 0 ibccsweep run example.yaml -o example
}

test_the_bursts_and_collectives_run() {
  campaign model.yaml 'sweep: {threshold: [8, 15]}' "$(block docs/traffic.md yaml 2)"
  exits 0 run
  equal "$(sql 'SELECT count(*) FROM trials WHERE score > 0')" 3
}

test_moving_counters_show_a_hotspot() {
  as_new_user
  follow docs/emulator.md 2
  has out '^1 hotspot'
}

# The services' commands, as systemd would pass them to the shell, and the metrics that the rules name.
test_the_monitoring_examples_fit_the_commands() {
  local examples=$PROJECT/templates/monitoring promtool=$PROJECT/.deps/prometheus/usr/bin/promtool name
  for name in inspect hotspots; do
    sed -n "s/^ExecStart=\/bin\/sh -c '\(.*\)'$/\1/p" "$examples/ibccsweep-$name.service" | sed 's/\$\$/$/g' >$name.sh
  done
  block README.md yaml 1 >traffic.yaml
  printf '%s\n' '1|alice|train|h[1,4]' '2|bob|a "b" \c|h[2-3,6-7]' >jobs.txt
  sed -i 's/--prometheus/& --job-list jobs.txt/' hotspots.sh
  export SITE=rehearsal.yaml LENGTH=500ms
  exits 0 ibccsweep emulate two-switch.topo -- sh -ec '
    sh rehearsal-opensm.sh restart
    ibccsweep load traffic.yaml
    METRICS=hotspots.prom sh hotspots.sh
    ibccconfig SwitchCongestionSetting 2 0x1f 0 0 3 8 0 0:0 1
    METRICS=inspect.prom sh inspect.sh'
  SITE=missing.yaml METRICS=inspect.prom exits 1 sh inspect.sh
  SITE=missing.yaml METRICS=hotspots.prom exits 2 sh hotspots.sh
  cat inspect.prom hotspots.prom >all.prom
  has all.prom '^ibccsweep_cc_drifted_ports 1$'
  has all.prom '^ibccsweep_hotspots_state\{state="congested"\} 1$'
  while read -r name; do
    has all.prom "^${name}[{ ]"
  done < <(grep -o 'ibccsweep_[a-z_]*' "$examples/ibccsweep.rules.yml")
  "$promtool" check metrics <all.prom
  "$promtool" test rules "$PROJECT/tests/scenarios/alerts.yml"
}

test_every_command_and_flag_is_in_the_manual() {
  local command flag
  exits 0 ibccsweep --help
  while read -r command; do
    has "$PROJECT/docs/commands.md" "^\| \`$command "
    for flag in $(ibccsweep "$command" --help | grep -oP '^  (-.,)?\K--[a-z-]+'); do
      has "$PROJECT/docs/commands.md" "$flag"
    done
  done < <(sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' out)
}
