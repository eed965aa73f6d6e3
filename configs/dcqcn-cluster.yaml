# A cluster under NVIDIA's OpenSM. This has not been tried against that OpenSM: check the unit's name
# and the paths, and then run `ibccsweep doctor` on the subnet manager's host.
version: 1
fabric: {kind: hardware, device: mlx5_0, port: 1}
subnet_manager:
  control: commands
  apply: restart
  config: /etc/opensm/opensm.conf  # the policy that this names is the base of each trial's
  restart: [systemctl, restart, opensmd]
  # read_back: ibdiagnet           # if the ports refuse our own Gets
launcher: {kind: slurm, user: bench}
hosts: node[01-16]
