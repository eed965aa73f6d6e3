# A cluster under NVIDIA's UFM. docs/sites.md says what to check first.
# This follows UFM's manual, and has not been tried against UFM: check the unit's name and the paths.
version: 1
fabric: {kind: hardware, device: mlx5_0, port: 1}   # the port that UFM manages the fabric through
subnet_manager:
  control: commands
  apply: restart
  config: /opt/ufm/files/conf/opensm/opensm.conf    # the key files are looked for beside it
  # UFM has no command that restarts only its OpenSM, so this restarts all of UFM.
  restart: [systemctl, restart, ufm-enterprise]
  # In a container: [docker, exec, ufm, /etc/init.d/ufmd, restart]
  timeout: 10m                                      # UFM starts far more slowly than OpenSM alone
launcher: {kind: slurm, via: login1, user: bench}
traffic: verbs
hosts: h[1-9]
