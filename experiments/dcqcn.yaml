# DCQCN, the CC of NVIDIA's HDR and NDR switches: a search on the packet model.
# To measure its best points, run this with `--site dcqcn-cluster.yaml --from results --top 5`.
#   ibccsweep run dcqcn.yaml -o results
#   ibccsweep best results --conf tuned.conf
version: 1
name: dcqcn
site: ../configs/dcqcn-model.yaml

# What is not set here comes from the site's own policy, if it has one.
settings:
  mark_max: 400KiB
  initial_alpha_value: 1023

sweep:
  mark_min: [8KiB, 20KiB, 50KiB, 100KiB]
  mark_percent: [5, 20, 100]
  aqs_weight: [0, 4]
  enable_clamp_tgt_rate: [0, 1]
  rate_reduce_monitor_period: {from: 4us, to: 256us, times: 2}
  rpg_time_reset: {from: 20us, to: 320us, times: 2}
  rpg_ai_rate: {from: 5Mb/s, to: 1280Mb/s, times: 4}
  rpg_hai_rate: {from: 50Mb/s, to: 3200Mb/s, times: 4}

workloads:
  - {name: hotspot, pattern: victim, duration: 20s}

search: {method: adaptive, budget: 80}

objective:
  maximize: victim_gbps
  subject_to:
    - contributors_gbps >= 0.95 * baseline_contributors_gbps
