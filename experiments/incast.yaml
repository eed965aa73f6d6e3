# Fifteen hosts send to one. Without CC, those on its own switch get far more than the others.
# Which settings share its link fairly, and still keep it full?
#   ibccsweep run incast.yaml -o results
version: 1
name: incast
site: ../configs/fat-tree.yaml

sweep:
  cct: [mellanox-default, {name: gentle, curve: quadratic, min_rate: 2%}]
  marking_rate: [0, 4, 16]
  ccti_timer: {from: 2, to: 128, times: 4}

workloads:
  - {name: incast, pattern: incast, hosts: "h[1-16]", duration: 20s}

repeats: 2

objective:
  maximize: flows_fairness
  subject_to:
    - flows_gbps >= 0.9 * baseline_flows_gbps
