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

# on_another_fabric TOPOLOGY COMMAND...
on_another_fabric() { exits 0 env -u LD_PRELOAD -u IBCCSWEEP_EMULATED ibccsweep emulate "$1" -- "${@:2}"; }

# incast_on TOPOLOGY: h2, h3 and h4 send to h1, which is on port 1 of s1.
incast_on() {
  echo 'fabric: {kind: hardware}' >site.yaml
  # shellcheck disable=SC2016
  on_another_fabric "$1" sh -ec 'opensm --once -f once.log >&2
    printf "load %s\n" "s1 1 100 0" "h2 1 33 67" "h3 1 33 67" "h4 1 33 67" >"$IBCCSWEEP_CONSOLE"
    ibccsweep hotspots site.yaml --for 500ms --json'
}

test_the_root_is_told_from_its_victims() {
  prepare
  load 'flows: {victim: {from: h1, to: h4}, hot: {from: "h[2-3,6-7]", to: h5}}'
  hotspots --json
  [[ $(listed) == 'root s2>h5, '* ]] || fail "$(listed)"
  has out '"state": "congested"'
  has <(listed) 'victim s1>s2'
  has <(listed) 'victim h1>s1'
  lacks <(listed) 'victim h4|root.*root'

  hotspots --html tree.html --campaign seen.yaml
  has out simulated
  has tree.html '<svg'
  lacks tree.html '(src|href)="http'
  has seen.yaml 'victims: \{from: h[123], to: h4\}'
  sed -i 's/budget: 60/budget: 3/' seen.yaml
  exits 0 ibccsweep run seen.yaml -o r
  exits 2 ibccsweep hotspots site.yaml --campaign seen.yaml
  has err 'seen.yaml is in the way'
}

test_no_hotspot_on_an_idle_or_evenly_loaded_fabric() {
  prepare
  hotspots --json
  equal "$(listed)" none
  has out '"state": "clear"'
  load 'flows: {each: {from: "h[1-7]", to: [h2, h3, h1, h5, h6, h7, h4], pairing: in-order}}'
  hotspots --json
  equal "$(listed)" none
  load 'pattern: all-to-all, hosts: "h[4-7]"'
  hotspots --json
  equal "$(listed)" none
}

test_stuck_counters_on_an_idle_fabric_are_no_hotspot() {
  on_another_fabric '{"fat_tree":{"radix":4,"levels":1}}' sh "$PROJECT/tests/faults-1.1/idle-stuck-counters.sh"
  equal "$(listed)" none
  equal "$(field 'j["state"], len(j["unseen"])')" 'unknown 4'
  has out 'PortXmitWait is stuck'
}

test_a_stuck_counter_of_64_bits_is_unknown_too() {
  prepare
  console wide-counters h2
  console counter h2 1 PortCountersExtended.PortXmitWait=18446744073709551615
  hotspots --json
  equal "$(field 'j["state"], *(port["node"] for port in j["unseen"])')" 'unknown h2 mlx4_0'
}

test_a_stuck_data_counter_is_named_and_hides_no_waiting() {
  prepare
  console counter h2 1 PortCountersExtended.PortXmitData=18446744073709551615
  hotspots --json
  has out '"state": "clear"'
  has out 'The rate of these ports is unknown.*: h2 mlx4_0 port 1\.'
}

test_ports_that_give_no_counters_are_unknown_in_every_output() {
  prepare
  console queue h3 0
  hotspots
  has out '^Whether there was congestion .* is unknown'
  has <(xargs <out) '1 of 16 ports\. The other ports show no hotspot'
  local node
  for node in s1 s2 h{1..7}; do console queue "$node" 0; done
  hotspots --json --html tree.html --campaign seen.yaml
  equal "$(field 'j["state"], len(j["unseen"])')" 'unknown 16'
  has tree.html 'is unknown'
  lacks tree.html 'No congestion|show no hotspot|no host is held up'
  absent seen.yaml
}

test_a_hotspot_is_followed_through_a_switch_that_gives_no_counters() {
  prepare
  load 'flows: {hot: {from: "h[2-3,6-7]", to: h5}}'
  console queue s1 0
  hotspots --json --html tree.html
  [[ $(listed) == 'root s2>h5, '* ]] || fail "$(listed)"
  lacks <(listed) 'root.*root'
  has <(listed) 'victim h2>s1'
  equal "$(field 'j["state"], *((p["wait"], p["gbps"]) for p in j["ports"] if p["node"].startswith("s1"))')" 'congested (None, None)'
  has tree.html 'There may be more.*an unknown rate, may be waiting'
}

test_a_split_port_is_degraded_only_if_it_lost_a_lane() {
  local split=$PROJECT/tests/faults-1.1/split-ports.topo
  incast_on "$split"
  equal "$(field 'j["ports"][0]["cause"], j["degraded"]')" 'overload []'
  sed -E '/"h1 mlx5_0" lid|^\[1\]\(100003\)/s/2xHDR/1xHDR/; /^\[43\]/s/4xHDR/2xHDR/' "$split" >damaged.topo
  incast_on damaged.topo
  equal "$(field 'j["ports"][0]["cause"], *((p["port"], p["rate"]) for p in j["degraded"])')" "degraded link (1, '1xHDR') (43, '2xHDR')"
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
  on_another_fabric slow.topo sh -c \
    'opensm --once -f once.log >&2 && ibccsweep load c.yaml >&2 && ibccsweep hotspots site.yaml --for 500ms --json'
  [[ $(listed) == 'root s2>h5, '* ]] || fail "$(listed)"
  has out '"cause": "degraded link"'
}

test_an_all_to_all_on_a_whole_fat_tree_is_no_hotspot() {
  echo 'fabric: {kind: hardware}' >site.yaml
  echo 'workloads: [{name: w, pattern: all-to-all, hosts: "h[1-32]"}]' >c.yaml
  on_another_fabric '{fat_tree: {radix: 8}}' sh -c \
    'opensm --once -f once.log >&2 && ibccsweep load c.yaml >&2 && ibccsweep hotspots site.yaml --for 500ms --json'
  equal "$(listed)" none
}

test_a_checkpoint_stands_out_beside_an_all_to_all_of_all_other_hosts() {
  echo 'fabric: {kind: hardware}' >site.yaml
  printf '%s\n' '1|a|writer|h[1-2,5-6,9-10,13]' '2|b|fft|h[3-4,7-8,11-12,14-32]' >jobs.txt
  local routing others='"h[3-4,7-8,11-12,14-32]"'
  for routing in static adaptive; do
    echo "workloads: [{name: w, model: {routing: $routing},
      flows: {write: {from: 'h[1-2,5-6,9-10]', to: h13}, fft: {from: $others, to: $others}}}]" >c.yaml
    on_another_fabric '{fat_tree: {radix: 8}}' sh -c \
      'opensm --once -f once.log >&2 && ibccsweep load c.yaml >&2 && ibccsweep hotspots site.yaml --for 500ms --job-list jobs.txt --json'
    equal "$(field '*((job["id"], job["role"]) for job in j["jobs"])')" "('1', 'cause') ('2', 'victim')"
    has out '"verdict": .* to h13'
  done
}
