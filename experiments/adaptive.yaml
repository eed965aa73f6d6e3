# 11,700 points, of which a search tries under a hundred. It then runs its leaders again, so that a
# lucky trial does not win.
#   ibccsweep run adaptive.yaml -o results
#   ibccsweep best results
version: 1
name: adaptive
site: ../configs/laptop.yaml

sweep:
  cct: [mellanox-default, simula-optimal, {name: gentle, curve: quadratic, min_rate: 5%}]
  threshold: {from: 1, to: 15}
  marking_rate: {from: 0, to: 76, step: 4}
  ccti_timer: {from: 2, to: 8192, times: 2}

workloads:
  - {name: hotspot, pattern: victim, duration: 20s}

search: {method: adaptive, budget: 100, seed: 1}

objective:
  maximize: victim_gbps
  subject_to:
    - contributors_gbps >= 0.9 * baseline_contributors_gbps
