# DCQCN beside a hotspot. No constant of the search was tuned on this.
version: 1
site:
  fabric: {kind: model, topology: ../../configs/dcqcn.topo, routes: minhop, simulate: 4ms, model: {buffer: 256kB}}

settings: {mark_max: 400KiB, initial_alpha_value: 1023}

sweep:
  mark_min: [8KiB, 20KiB, 50KiB, 100KiB]
  mark_percent: [5, 20, 100]
  rate_reduce_monitor_period: {from: 4us, to: 128us, times: 2}
  rpg_time_reset: {from: 20us, to: 320us, times: 2}
  rpg_ai_rate: {from: 20Mb/s, to: 1280Mb/s, times: 4}

workloads:
  - {name: hotspot, pattern: victim}

objective:
  maximize: min(victim_gbps, contributors_gbps)
