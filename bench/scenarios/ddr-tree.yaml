# A victim beside seven senders of small messages. No constant of the search was tuned on this.
version: 1
site:
  fabric: {kind: model, topology: {fat_tree: {radix: 6, speed: DDR}}, routes: minhop, simulate: 16ms}

settings: {packet_size: 1}

sweep:
  threshold: {from: 2, to: 14, step: 3}
  cct: [simula-optimal, {name: steep, curve: quadratic, min_rate: 3%}, {name: even, curve: linear, min_rate: 5%}]
  ccti_increase: [1, 2, 4]
  marking_rate: [0, 1, 3, 7, 15]
  ccti_timer: [5, 10, 20, 40, 80, 160, 320]

workloads:
  - {name: hotspot, pattern: victim, hosts: "h[1-10]", size: 16KiB}

objective:
  maximize: min(victim_gbps, contributors_gbps * contributors_fairness)
