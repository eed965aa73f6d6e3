# The packet model of a small NVIDIA fabric. For your own, put an ibnetdiscover dump in its place.
version: 1
fabric: {kind: model, topology: dcqcn.topo, simulate: {from: 20ms, to: 160ms}, model: {buffer: 256kB}}
