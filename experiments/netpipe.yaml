# Four points and a baseline. Each restarts OpenSM, reads the settings back and runs NetPIPE.
#   ibccsweep run netpipe.yaml -o results
version: 1
name: netpipe
site: ../configs/emulated-mpi.yaml

settings:
  ccti_timer: 150us

sweep:
  cct:
    - simula-optimal
    - {name: gentle, curve: quadratic, min_rate: 5%}
  threshold: [9, 15]

workloads:
  - name: netpipe
    command: [NPopenmpi, -l, 1048576, -u, 1048576, -p, 0, -n, 50, -o, rates.txt]
    ranks: 2
    timeout: 2m
    metrics:
      latency_us: 'Mbps in +([\d.]+) usec'

expect:
  - netpipe_latency_us > 0
