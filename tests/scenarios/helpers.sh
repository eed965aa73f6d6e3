#!/usr/bin/env bash
# Assertions and fabric tools for the scenarios.

fail() {
  echo "FAILED in ${FUNCNAME[*]:1:3}, from line ${BASH_LINENO[1]}: $*" >&2
  exit 1
}

# skip WHY: for what the machine does not allow. In CI that is a failure.
skip() {
  [[ -z ${IBCCSWEEP_NO_SKIPS:-} ]] || fail "cannot run here: $*"
  echo "SKIPPED: $*" >&2
  exit 77
}

# needs_corpus DIRECTORY: other people's files are not part of the project, so even CI may lack them.
needs_corpus() { [[ -d $1 ]] || IBCCSWEEP_NO_SKIPS='' skip "no corpus of other people's files at $1"; }

# exits STATUS COMMAND...: runs it with its output in the files `out` and `err`.
exits() {
  local wanted=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  ((status == wanted)) || fail "$* exited with $status, not $wanted"
}

# equal FOUND WANTED: never of two empty texts, which two commands that failed would give.
equal() { [[ -n $1 && $1 == "$2" ]] || fail "got \"$1\", not \"$2\""; }
is_empty() { [[ -e $1 && ! -s $1 ]] || fail "$1 is missing or not empty: $(head -c 600 "$1")"; }
has() { grep -qE -- "$2" "$1" || fail "$1 has no \"$2\" in: $(head -c 2000 "$1")"; }
# lacks PATH PATTERN: fails too if the path cannot be read or the pattern is bad.
lacks() {
  local status=0 found
  found=$(grep -riaE -- "$2" "$1" 2>&1) || status=$?
  ((status == 1)) || fail "$1 has \"$2\", or cannot be searched: ${found:0:600}"
}
absent() { [[ ! -e $1 ]] || fail "$1 exists"; }

# eventually COMMAND...: waits up to 30 s for it to succeed.
eventually() {
  local deadline=$((SECONDS + 30))
  until "$@"; do
    ((SECONDS < deadline)) || fail "never true: $*"
    sleep 0.02
  done
}

is_gone() { [[ $(ps -o stat= -p "$1" || true) != [^Z]* ]]; }

# sql QUERY: the answer from r/index.db, on one line.
sql() { sqlite3 -readonly r/index.db "$1" | paste -sd ' '; }

# field EXPRESSION: of the JSON in `out`, which Python knows as `j`.
field() { python3 -c "import json; j = json.load(open('out')); print($1)"; }

# logged COUNT PATTERN: waits until `err` has that many such lines.
logged() { eventually has_lines "$@"; }
has_lines() { (($(grep -cE -- "$2" err || true) >= $1)); }

# browser CHECK [DIRECTORY [TEXT...]]: drives a report. Debian's Python is the one that has Selenium.
browser() { /usr/bin/python3 -B "$PROJECT/tests/scenarios/browser.py" "$1" "${2:-r}" "${@:3}"; }

# campaign SITE [LINE...]: writes c.yaml.
campaign() {
  local site=$1
  shift
  printf '%s\n' "site: $site" "$@" >c.yaml
}

# job SCRIPT [KEYS]: a `workloads` line that runs a shell script in the scenario's directory.
job() { printf 'workloads: [{name: w, command: [sh, -c, "cd {{campaign_dir}}; %s"]%s}]' "$1" "${2:+, $2}"; }

run() { ibccsweep run c.yaml -o r --yes "$@"; }

# start_run: as `run`, in the background, with its process id in $runner.
start_run() {
  ibccsweep run c.yaml -o r --yes "$@" >out 2>err &
  runner=$!
}

# runner_exits STATUS
runner_exits() {
  local status=0
  wait "$runner" 2>/dev/null || status=$?
  equal "$status" "$1"
}

# The rest is for scenarios inside `emulate`, on two-switch.topo.

console() { echo "$*" >"$IBCCSWEEP_CONSOLE"; }

# traffic NAME GROUPS: has the model work out the counters' rates under these flows, for `play NAME`.
traffic() {
  echo "workloads: [{name: w, flows: {$2}}]" >"$1.yaml"
  : >"$1.lines"
  IBCCSWEEP_CONSOLE=$1.lines ibccsweep load "$1.yaml" >/dev/null
}
play() { cat "$1.lines" >"$IBCCSWEEP_CONSOLE"; }

route_once() { opensm --once -f once.log >/dev/null; }

# Gives every port CC settings of its own, some with table entries in both blocks.
scramble() {
  local lid
  for lid in 2 3; do
    ibccconfig SwitchCongestionSetting $lid 0x1f 0x${lid}e 0x1$lid $((lid + 3)) $lid $lid 1:$lid $((lid * 11))
  done
  for lid in 1 4 5 6 7 8 9; do
    ibccconfig CACongestionSetting $lid 1 $((1 << lid | 1)) $((lid * 3)) $lid 2 1
    ibccconfig CongestionControlTable $lid 2 0 0:1 1:$lid 2:7
    if ((lid > 5)); then ibccconfig CongestionControlTable $lid 65 1 3:$lid 0:9; fi
  done
}

# What ibccquery, which shares no code with ibccsweep, finds on every port.
fabric_state() {
  local lid
  for lid in 2 3; do ibccquery "$@" SwitchCongestionSetting $lid; done
  for lid in 1 4 5 6 7 8 9; do
    ibccquery "$@" CACongestionSetting $lid
    ibccquery "$@" CongestionControlTable $lid
  done
}

is_master() { sminfo 2>/dev/null | grep -q SMINFO_MASTER && saquery --timeout 50 -c >/dev/null 2>&1; }

# commands_site [KEYS [FABRIC_KEYS]]: starts an OpenSM of the site's own, and writes site.yaml for it.
commands_site() {
  mkdir -p etc
  [[ -f etc/real.conf ]] || printf '# the site file\nsm_priority 5\nsweep_interval 0' >etc/real.conf
  chmod 640 etc/real.conf
  ln -s real.conf etc/opensm.conf
  cp "$PROJECT/tests/scenarios/site-opensm" .
  cat >site.yaml <<YAML
fabric: {kind: hardware${2:+, $2}}
rehearsal: true
subnet_manager:
  {control: commands, config: etc/opensm.conf, reload: [./site-opensm, reload], restart: [./site-opensm, restart]${1:+, $1}}
YAML
  ./site-opensm restart
  eventually is_master
}

sweeps() { grep -c 'SUBNET UP' site.log; }
swept_since() { (($(sweeps) > $1)); }

# then_sweep COMMAND...: runs it, and waits until the site's OpenSM has swept again.
then_sweep() {
  local before
  before=$(sweeps)
  "$@"
  eventually swept_since "$before"
}

# start_standby PRIORITY: a second OpenSM, on h2.
start_standby() {
  mkdir -p standby
  printf 'sm_priority %s\nsminfo_polling_timeout 200\npolling_retry_number 2\n' "$1" >standby/conf
  SIM_HOST='h2 mlx4_0' OSM_CACHE_DIR=$PWD/standby opensm -F standby/conf -f standby/log >/dev/null 2>&1 &
}

standby_is_ready() { sminfo 4 2>/dev/null | grep -q STANDBY; }

# Our port learns the new master's LID from that master's first sweep.
standby_is_master() { sminfo 2>/dev/null | grep -q 'sm lid 4 .*MASTER'; }
