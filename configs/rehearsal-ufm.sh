#!/bin/sh
# Stands in for a restart of UFM, which rewrites some lines of opensm.conf before it starts OpenSM.
# Which lines the real one rewrites is a guess.
set -eu
config=rehearsal-opensm.conf
[ -s "$config" ] || echo 'mlnx_congestion_control 0' >"$config"
others=$(grep -vE '^(# Written by UFM|sm_priority |log_max_size )' "$config")
printf '# Written by UFM at %s\n%s\nsm_priority 15\nlog_max_size 4096\n' "$(date +%T.%N)" "$others" >"$config"
exec sh rehearsal-opensm.sh restart
