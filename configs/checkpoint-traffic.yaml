# Traffic for `ibccsweep tune --traffic`: a checkpoint beside a job, on configs/two-switch.topo.
workloads:
  - name: evening
    flows:
      job: {collective: allreduce, hosts: "h[1,4]", size: 4MiB}
      checkpoint: {from: "h[2-3,6-7]", to: h5}
