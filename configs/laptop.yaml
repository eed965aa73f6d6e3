# The packet model, with routes from a dump, so that it needs neither OpenSM nor ibsim.
# For your own fabric, put in the output of ibnetdiscover and of dump_fts.
version: 1
fabric:
  kind: model
  topology: two-switch.topo
  routes: two-switch.lfts
  simulate: {from: 40ms, to: 320ms}   # in place of each workload's duration: until its flows are steady
