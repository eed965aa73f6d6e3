# Real OpenSM on an emulated fabric, with Open MPI starting every rank on this machine.
version: 1
fabric: {kind: emulated, topology: two-switch.topo}
subnet_manager: {apply: restart}
launcher:
  kind: mpirun
  args: [--allow-run-as-root, --oversubscribe]
  env:
    # Keep to the loopback interface, even on a machine with a real adapter.
    OMPI_MCA_pml: ob1
    OMPI_MCA_btl: self,tcp
    OMPI_MCA_btl_tcp_if_include: lo
    OMPI_MCA_oob_tcp_if_include: lo
    # Ranks that share a core are far slower if they spin.
    OMPI_MCA_mpi_yield_when_idle: 1
