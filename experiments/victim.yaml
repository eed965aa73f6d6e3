# The case that CC is for. Most hosts overload one, and a flow that has nothing to do with them
# shares one of their links. ibccsweep picks that victim from the fabric's routes.
#   ibccsweep run victim.yaml -o results
version: 1
name: victim
site: ../configs/model.yaml

settings: {cct: mellanox-default}

sweep:
  threshold: [9, 12, 15]
  marking_rate: [0, 2, 8]
  ccti_timer: {from: 4, to: 256, times: 2}

workloads:
  - {name: hotspot, pattern: victim, duration: 20s, simulate: {from: 40ms, to: 320ms}}

repeats: 3

# Throttling the contributors to nothing would also free the victim, so they must keep their rate.
objective:
  maximize: victim_gbps
  subject_to:
    - contributors_gbps >= 0.9 * baseline_contributors_gbps
