# Two hot spots in a three-level fat tree whose adapters cannot keep up with their links.
# One point, at the end of three axes, is 3% ahead of all others, and its neighbours are poor.
version: 1
site:
  fabric:
    kind: model
    topology: {fat_tree: {radix: 4, levels: 3, speed: FDR}}
    simulate: 4ms
    model: {mtu: 4096, buffer: 128KiB, receive_gbps: 48}

settings: {opensm_routing_engine: ftree}

sweep:
  threshold: {from: 1, to: 15, step: 2}
  victim_mask: [none, all]
  cct: [mellanox-default, simula-llnl, {name: steep, curve: linear, min_rate: 4%}]
  marking_rate: [0, 1, 2, 5, 10, 20]
  ccti_timer: [2, 3, 5, 8, 12, 20, 35, 60, 100, 200]

workloads:
  - name: mix
    flows:
      first: {from: "h[5,9,13]", to: h1}
      second: {from: "h[2,6,10,14]", to: h16}
      others: {from: "h[7,11,15,3]", to: "h[3,7,11,15]", pairing: in-order}

objective:
  maximize: others_gbps / 4 * min(3 * first_min_gbps, 4 * second_min_gbps) / 48
