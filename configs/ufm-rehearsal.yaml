# A cluster under UFM as the emulator can play it. Nothing reaches a real fabric.
version: 1
rehearsal: true
fabric: {kind: hardware}
subnet_manager:
  control: commands
  apply: restart
  config: rehearsal-opensm.conf    # copy your own opensm.conf here
  restart: [sh, rehearsal-ufm.sh]
hosts: h[1-9]
