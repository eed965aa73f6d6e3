# A cluster under NVIDIA's OpenSM, with a policy template of your own.
# This has not been tried against NVIDIA's OpenSM: check the unit's name and the paths.
version: 1
fabric: {kind: hardware, device: mlx5_0, port: 1}
subnet_manager:
  control: commands
  apply: restart
  config: /etc/opensm/opensm.conf
  restart: [systemctl, restart, opensmd]
  files:
    congestion_control_policy_file: ../templates/cc-policy.conf
  # Such a policy is not read back by MADs. Without a command that exits 0 once the fabric holds it,
  # every trial says verified false. Yours might look through `ibdiagnet --congestion_control`.
  # verify: [./check-policy, "{{opensm_mlnx_congestion_control}}", "{{var_bw_g}}", "{{var_alpha}}"]
launcher: {kind: slurm, user: bench}
hosts: node[01-16]
