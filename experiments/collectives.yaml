# An MPI allreduce on four hosts, while three others congest the fabric.
# It needs hardware, and the OSU benchmarks on the hosts' PATH.
#   ibccsweep run collectives.yaml -o results
version: 1
name: collectives
site: ../configs/production.yaml

settings: {cct: mellanox-default, threshold: 12}

sweep:
  marking_rate: [0, 4, 16]
  ccti_timer: [8, 32, 128]

workloads:
  - name: allreduce
    command: [osu_allreduce, -m, "65536:65536"]
    hosts: h[1-4]
    ranks_per_host: 4
    duration: 10s
    parser: osu
  - name: load
    pattern: incast
    hosts: h[5-7]
    alongside: allreduce       # starts before it, and ends after it

repeats: 3

objective:
  minimize: allreduce_latency_us
  subject_to:
    - flows_gbps >= 0.8 * baseline_flows_gbps
