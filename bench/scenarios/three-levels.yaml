# The victim pattern over ten hosts of a three-level fat tree.
version: 1
site:
  fabric: {kind: model, topology: {fat_tree: {radix: 4, levels: 3, speed: QDR}}, simulate: 16ms}

settings: {opensm_routing_engine: ftree}

sweep:
  threshold: {from: 1, to: 15, step: 2}
  cct: [mellanox-default, simula-optimal, {name: deep, curve: quadratic, min_rate: 2%}]
  ccti_increase: [1, 3]
  marking_rate: [0, 1, 2, 5, 10, 20]
  ccti_timer: [3, 6, 12, 25, 50, 100, 200, 400, 800]

workloads:
  - {name: hotspot, pattern: victim, hosts: "h[1-10]"}

objective:
  maximize: min(victim_gbps, 7 * contributors_min_gbps)
