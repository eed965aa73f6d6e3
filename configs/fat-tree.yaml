# The packet model on a generated fat tree with 32 hosts, h1 to h32. OpenSM routes it.
version: 1
fabric:
  kind: model
  topology: {fat_tree: {radix: 8, levels: 2, speed: EDR}}
  simulate: {from: 8ms, to: 64ms}
