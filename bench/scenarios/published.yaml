# Cases for which measurements have been published; docs/model.md compares them.
version: 1
site:
  fabric:
    kind: model
    topology: {fat_tree: {radix: 8, speed: EDR}}
    routes: minhop
    simulate: 5ms
    model: {routing: adaptive}
settings: {threshold: 0}
baselines: []

x-apart: &apart {collective: allreduce, hosts: "h[1-8]", size: 1MiB}
x-mixed: &mixed {collective: allreduce, hosts: "h[1,3,5,7,9,11,13,15]", size: 1MiB}
workloads:
  - {name: one, flows: {flow: {from: h1, to: h5, size: 1MiB}}}
  - {name: apart, flows: {job: *apart}}
  - {name: apart_incast, flows: {job: *apart, other: {from: "h[10-16]", to: h9}}}
  - {name: mixed, flows: {job: *mixed}}
  - {name: mixed_incast, flows: {job: *mixed, other: {from: "h[4,6,8,10,12,14,16]", to: h2}}}
  - name: mixed_alltoall
    flows: {job: *mixed, other: {collective: alltoall, hosts: "h[2,4,6,8,10,12,14,16]", size: 1MiB}}
