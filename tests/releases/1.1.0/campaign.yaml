version: 1
name: release
site: site.yaml
settings: {cct: mellanox-default, threshold: 12, marking_rate: 0, var_sl: 0}
sweep:
  ccti_timer: [8, 16]
workloads:
  - {name: hotspot, pattern: victim}
  - {name: said, command: [echo, "timer {{ccti_timer}}"], metrics: {timer: 'timer (\d+)'}}
repeats: 2
objective:
  maximize: victim_gbps
  subject_to: [contributors_gbps >= 0.5 * baseline_contributors_gbps]
expect: [said_timer = ccti_timer]
