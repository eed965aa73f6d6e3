# Screen 84 points on the packet model, and spend the fabric's time only on the best five.
# The second site stands in for your cluster's.
#   ibccsweep run screen-then-confirm.yaml -o screen
#   ibccsweep run screen-then-confirm.yaml -o confirmed --site ../configs/emulated.yaml --from screen --top 5
#   ibccsweep compare screen confirmed
#   ibccsweep best confirmed --conf tuned.conf
version: 1
name: screen-then-confirm
site: ../configs/laptop.yaml

sweep:
  cct: [mellanox-default, simula-optimal]
  threshold: [9, 15]
  marking_rate: [0, 2, 8]
  ccti_timer: {from: 2, to: 128, times: 2}

workloads:
  - {name: hotspot, pattern: victim, duration: 20s}

repeats: 3

objective:
  maximize: min(victim_gbps, contributors_gbps)
