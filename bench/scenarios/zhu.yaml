# The incasts of Zhu and others (SIGCOMM 2015), on one switch at 40 Gb/s, under the DCQCN settings that they state.
# docs/model.md compares the rates, and the queue_kb of the port to h1 in each workload's report, with theirs.
version: 1
site:
  fabric:
    kind: model
    topology: {fat_tree: {radix: 22, levels: 1, speed: FDR10}}
    routes: minhop
    simulate: 100ms
    model: {warmup: 200ms, mtu: 1024, all_switches_mark: true}

settings:
  aqs_weight: 0
  mark_min: 5kB
  mark_max: 200kB
  mark_percent: 1
  min_time_between_cnps: 50
  rate_reduce_monitor_period: 1
  rate_to_set_on_first_cnp: 0
  initial_alpha_value: 1023
  dce_tcp_g: 1020
  dce_tcp_rtt: 55
  rpg_gd: 11
  rpg_time_reset: 55
  rpg_byte_reset: 156250
  rpg_threshold: 5
  rpg_ai_rate: 40
  rpg_hai_rate: 40

baselines: []
workloads:
  - {name: two, pattern: incast, hosts: "h[1-3]"}
  - {name: four, pattern: incast, hosts: "h[1-5]"}
  - {name: eight, pattern: incast, hosts: "h[1-9]"}
  - {name: sixteen, pattern: incast, hosts: "h[1-17]"}
  - {name: twenty, pattern: incast, hosts: "h[1-21]"}
