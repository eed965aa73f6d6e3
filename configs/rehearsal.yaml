# A cluster as the emulator can play it: an OpenSM of the site's own, driven by commands.
# Within `ibccsweep emulate`, flows go through the packet model. Nothing reaches a real fabric.
version: 1
rehearsal: true
fabric: {kind: hardware}
subnet_manager:
  control: commands
  config: rehearsal-opensm.conf    # copy your own opensm.conf here
  reload: [sh, rehearsal-opensm.sh, reload]
  restart: [sh, rehearsal-opensm.sh, restart]
hosts: h[1-7]
