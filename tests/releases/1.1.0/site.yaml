version: 1
fabric: {kind: emulated, topology: two-switch.topo, simulate: 20ms}
subnet_manager:
  base_config: base.conf
  files: {qos_policy_file: qos-policy.conf}
