# The 2,808 points of LLNL's study, for two service levels.
# h1 -> h4 shares only the link between the switches with the flows that overload h5.
#   ibccsweep run llnl-grid.yaml -o results
version: 1
name: llnl-grid
site: ../configs/model.yaml

settings:
  service_levels: [0, 1]
  port_control: sl
  victim_mask: 1-36
  credit_mask: none
  packet_size: 1
  credit_starvation_threshold: 0
  credit_starvation_return_delay: "0:0"
  ccti_increase: 1
  trigger_threshold: 1
  ccti_min: 0

sweep:
  cct: [mellanox-default, mellanox-llnl, simula-optimal, simula-llnl]
  ccti_timer: {from: 2, to: 8192, times: 2}
  marking_rate: [0, 2, 4, 8, 15, 32, 48, 64, 80]
  threshold: [0x0, 0x1, 0x5, 0x9, 0xc, 0xf]

workloads:
  - name: hotspot
    duration: 30s
    flows:
      victim: {from: h1, to: h4}
      contributors: {from: [h2, h3, h6, h7], to: h5}

objective:
  maximize: min(victim_gbps, 4 * contributors_min_gbps)
