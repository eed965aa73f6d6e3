version: 1
name: release
site: {fabric: {kind: model, topology: dcqcn.topo, routes: minhop, simulate: 4ms, model: {buffer: 256kB}}}
settings: {mark_min: 20KiB, mark_max: 400KiB}
sweep: {rpg_ai_rate: [80Mb/s, 640Mb/s]}
workloads: [{name: hotspot, pattern: victim}]
objective: {maximize: victim_gbps}
