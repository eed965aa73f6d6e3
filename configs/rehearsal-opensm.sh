#!/bin/sh
# Does for a rehearsal what systemd does on a cluster: starts, restarts and reloads OpenSM.
#   sh rehearsal-opensm.sh restart | reload
# The emulator ends that OpenSM when it ends itself.
set -eu
files=${IBCCSWEEP_EMULATED:?this script is for use within ibccsweep emulate}/rehearsal
if [ "$1" = reload ]; then exec kill -HUP "$(cat "$files.pid")"; fi

is_running() { [ -f "$files.pid" ] && grep -qs '^State:.[^Z]' "/proc/$(cat "$files.pid")/status"; }
# It has nothing to save, and on ibsim it now and then hangs if it is asked to exit.
if is_running; then kill -KILL "$(cat "$files.pid")"; fi
while is_running; do sleep 0.05; done

touch rehearsal-opensm.conf
: >"$files.log"
# Debug option 2 has it write each line of its log at once.
setsid opensm --config rehearsal-opensm.conf --log_file "$files.log" -d2 </dev/null >/dev/null 2>&1 &
echo $! >"$files.pid"
until grep -q 'SUBNET UP' "$files.log"; do
  is_running || { echo "OpenSM has ended: $(tail -n 1 "$files.log")" >&2 && exit 1; }
  sleep 0.05
done
