#!/bin/sh
# LNet self-test: many clients read from one server, and one client from another.
# It has not been tried on Lustre. Put in your own NIDs, and load lnet_selftest on each of them.
set -eu
export LST_SESSION=4711 # the clean-up script uses the same

lst new_session --timeout 120 ibccsweep
lst add_group hotspot '10.0.0.[11-18]@o2ib'
lst add_group hot_server 10.0.0.1@o2ib
lst add_group victim 10.0.0.19@o2ib
lst add_group calm_server 10.0.0.2@o2ib

lst add_batch load
lst add_test --batch load --concurrency 8 --from hotspot --to hot_server brw read size=1M
lst add_test --batch load --concurrency 8 --from victim --to calm_server brw read size=1M
lst run load
lst stat --bw --delay 5 --count 6 victim hotspot
