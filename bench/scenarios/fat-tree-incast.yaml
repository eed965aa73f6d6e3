# Six hosts of a two-level fat tree overload one, while the others exchange data in pairs.
version: 1
site:
  fabric: {kind: model, topology: {fat_tree: {radix: 6, levels: 2, speed: QDR}}, simulate: 6ms}

settings: {port_control: qp}

sweep:
  cct:
    - linear
    - simula-optimal
    - {name: quadratic, curve: quadratic, min_rate: 5%}
    - {name: exponential, curve: exponential, min_rate: 2%}
  ccti_timer: {from: 1, to: 1024, times: 2}
  marking_rate: [0, 1, 3, 7, 15, 31]
  ccti_increase: [1, 2, 4]
  threshold: [3, 9, 12, 15]

workloads:
  - {name: pairs, pattern: permutation, hosts: "h[2,3,5,8,11,14,17]"}
  - {name: storage, pattern: incast, hosts: "h[1,4,7,10,13,16,18]", alongside: pairs}

objective:
  maximize: min(pairs_flows_gbps / 7, 6 * storage_flows_min_gbps)
