# What CC costs when no host is overloaded: each host of one half sends to each of the other in turn.
# "No better than CC off" is the usual verdict here. Look for the settings that lose least.
#   ibccsweep run bisection.yaml -o results
version: 1
name: bisection
site: ../configs/fat-tree.yaml

settings: {cct: mellanox-default, marking_rate: 0}

sweep:
  threshold: [1, 9, 15]
  ccti_timer: [4, 32, 256]

workloads:
  - {name: cut, pattern: bisection, hosts: "h[1-8]", duration: 20s}

objective:
  maximize: flows_gbps
