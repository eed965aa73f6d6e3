# A first campaign for a real fabric: 12 points, three times each, in about a quarter of an hour.
# The first command rehearses it without one, on the dump two-switch.topo or on your own.
#   ibccsweep emulate two-switch.topo -- sh -c 'sh rehearsal-opensm.sh restart && ibccsweep run hardware.yaml --site rehearsal.yaml -o rehearsal --yes'
#   ibccsweep doctor hardware.yaml
#   ibccsweep plan hardware.yaml
#   ibccsweep run hardware.yaml -o results --for 1h
version: 1
name: hardware
site: ../configs/production.yaml

settings: {cct: mellanox-default, threshold: 12}

sweep:
  marking_rate: [0, 4, 16]
  ccti_timer: {from: 4, to: 256, times: 4}

workloads:
  - {name: hotspot, pattern: victim, duration: 20s}

repeats: 3                     # so that `best` can tell a gain from noise
baselines: [cc-off, current]   # `current` is what the fabric has today

objective:
  maximize: victim_gbps
  subject_to:
    - contributors_gbps >= 0.9 * baseline_contributors_gbps

# A command that fails when something you care about is unwell stops the run and restores the fabric.
# hooks: {guard: [lfs, check, servers]}
