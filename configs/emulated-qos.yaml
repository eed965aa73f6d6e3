# Real OpenSM on an emulated fabric, with a QoS policy that is written afresh for each point.
version: 1
fabric: {kind: emulated, topology: two-switch.topo}
subnet_manager:
  files:
    qos_policy_file: ../templates/qos-policy.conf
