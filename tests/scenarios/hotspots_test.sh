#!/usr/bin/env bash
# hotspots, on an emulated fabric whose counters the packet model feeds.
export fabric=two-switch.topo

prepare() {
  echo 'fabric: {kind: hardware}' >site.yaml
  route_once
}

# load KEYS: of a workload.
load() {
  echo "workloads: [{name: w, $1}]" >c.yaml
  exits 0 ibccsweep load c.yaml
}

hotspots() { exits 0 ibccsweep hotspots site.yaml --for 500ms "$@"; }

# listed: each port of the JSON in `out`, as its role, its node and its peer.
listed() { python3 -c 'import json; print(", ".join("%s %s>%s" % (p["role"], p["node"][:2], p["peer"][:2]) for p in json.load(open("out"))["ports"]) or "none")'; }

test_the_root_is_told_from_its_victims() {
  prepare
  load 'flows: {victim: {from: h1, to: h4}, hot: {from: "h[2-3,6-7]", to: h5}}'
  hotspots --json
  [[ $(listed) == 'root s2>h5, '* ]] || fail "$(listed)"
  has <(listed) 'victim s1>s2'
  has <(listed) 'victim h1>s1'
  lacks <(listed) 'victim h4|root.*root'

  hotspots --html tree.html --campaign seen.yaml
  has out simulated
  has tree.html '<svg'
  lacks tree.html '(src|href)="http'
  has seen.yaml 'victims: \{from: "h[123]", to: "h4"\}'
  sed -i 's/budget: 60/budget: 3/' seen.yaml
  exits 0 ibccsweep run seen.yaml -o r
  exits 2 ibccsweep hotspots site.yaml --campaign seen.yaml
  has err 'seen.yaml is in the way'
}

test_no_hotspot_on_an_idle_or_evenly_loaded_fabric() {
  prepare
  hotspots --json
  equal "$(listed)" none
  load 'flows: {each: {from: "h[1-7]", to: [h2, h3, h1, h5, h6, h7, h4], pairing: in-order}}'
  hotspots --json
  equal "$(listed)" none
  load 'pattern: all-to-all, hosts: "h[4-7]"'
  hotspots --json
  equal "$(listed)" none
}

test_no_counter_is_reset() {
  prepare
  console counter s1 1 PortCounters.PortXmitWait=1234
  hotspots
  has <(perfquery 2 1) 'PortXmitWait:\.+1234$'
}

test_a_degraded_link_is_named_as_such() {
  sed -E '/h5 mlx4_0" lid|^\[1\]\(100009\)/s/4x(.DR)/1x\1/' two-switch.topo >slow.topo
  echo 'fabric: {kind: hardware}' >site.yaml
  echo 'workloads: [{name: w, flows: {one: {from: h1, to: h5}}}]' >c.yaml
  exits 0 env -u LD_PRELOAD -u IBCCSWEEP_EMULATED ibccsweep emulate slow.topo -- sh -c \
    'opensm --once -f once.log >&2 && ibccsweep load c.yaml >&2 && ibccsweep hotspots site.yaml --for 500ms --json'
  [[ $(listed) == 'root s2>h5, '* ]] || fail "$(listed)"
  has out '"cause": "degraded link"'
}

test_an_all_to_all_on_a_whole_fat_tree_is_no_hotspot() {
  echo 'fabric: {kind: hardware}' >site.yaml
  echo 'workloads: [{name: w, pattern: all-to-all, hosts: "h[1-32]"}]' >c.yaml
  exits 0 env -u LD_PRELOAD -u IBCCSWEEP_EMULATED ibccsweep emulate '{fat_tree: {radix: 8}}' -- sh -c \
    'opensm --once -f once.log >&2 && ibccsweep load c.yaml >&2 && ibccsweep hotspots site.yaml --for 500ms --json'
  equal "$(listed)" none
}
