# Sweeps a file and an option in place of CC parameters. saquery, from infiniband-diags, asks OpenSM
# which service level the path from h1 (LID 1) to h4 (LID 6) gets.
#   ibccsweep run qos.yaml -o results
version: 1
name: qos
site: ../configs/emulated-qos.yaml

settings: {opensm_qos: TRUE}

sweep:
  var_sl: [1, 3]
  opensm_routing_engine: [minhop, dor]

workloads:
  - name: path
    command: [saquery, --src-to-dst, "1:6"]
    metrics:
      sl: '\bsl\.+(0x[0-9a-fA-F]+)'

baselines: []
expect:
  - path_sl = var_sl
