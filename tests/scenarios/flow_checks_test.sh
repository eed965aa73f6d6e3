#!/usr/bin/env bash
# What is found out about flows before the fabric is touched, and whether they then cross it.
export fabric=two-switch.topo

# Hides from ibccsweep that its fabric is emulated, so that it asks of it what it asks of hardware.
as_hardware() { env -u IBCCSWEEP_EMULATED "$@"; }

# The emulator does not know an OpenSM that such a run has restarted, and would leave it running.
stop_opensm() { ./site-opensm stop; }

# Real Open MPI over TCP, on a site with an OpenSM of its own. While the file `crossing` exists, the
# senders' port counters then rise by what the flows have reported, as they would on a real fabric.
# If the file holds a number, they rise by that share of it.
mpi_site() {
  commands_site
  sed -i /rehearsal/d site.yaml
  printf '%s\n' 'hosts: h[1-4]' 'launcher: {kind: mpirun}' 'traffic: mpi' >>site.yaml
  mkdir bin
  touch sent
  cat >bin/mpirun <<SCRIPT
#!/bin/bash
set -o pipefail
shift 2
$(command -v mpirun) --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,tcp \\
  --mca btl_tcp_if_include lo --mca mpi_yield_when_idle 1 "\$@" | tee $PWD/report.\$\$ || exit
cd $PWD
[[ -e crossing ]] || exit 0
sed -n 's/^flow .* from=\([^ ]*\) .* gbps=\([^ ]*\) .*/\1 \2/p' report.\$\$ | sed "s/\$/ \$(cat crossing)/" >>sent
awk '{ words[\$1] += (NF > 2 ? \$3 : 1) * \$2 * 1e9 / 32 * 0.5 }
  END { for (host in words) printf "counter %s 1 PortCountersExtended.PortXmitData=%.0f\n", host, words[host] + 1e5 }' \\
  sent >$IBCCSWEEP_CONSOLE
sleep 0.2
SCRIPT
  chmod +x bin/mpirun
  PATH=$PWD/bin:$PATH
}

FLOWS='workloads: [{name: w, duration: 500ms, warmup: 400ms, flows: {a: {from: [h1, h2], to: h4}}}]'

nothing_was_touched() {
  equal "$(xargs <site.actions)" restart
  absent r
}

test_a_trial_whose_traffic_went_over_tcp_fails() {
  mpi_site
  touch crossing
  campaign site.yaml 'sweep: {threshold: [9]}' "$FLOWS" 'objective: {maximize: a_gbps}' 'hooks: {after_trial: [rm, -f, crossing]}'
  exits 1 as_hardware ibccsweep run c.yaml -o r --yes
  has err 'point 0.*failed: the traffic did not cross this fabric: h1 reports [0-9,]+ bytes, and its ports sent [0-9,]+; h2'
  equal "$(sql 'SELECT status, fabric, verified, w_a_gbps > 0 FROM results')" 'ok|hardware|1|1 failed|hardware|0|'
  exits 1 ibccsweep reparse r c.yaml
  equal "$(sql 'SELECT status FROM results')" 'ok failed'

  touch crossing
  exits 0 as_hardware ibccsweep run c.yaml -o r --yes --retry-failed
  exits 0 ibccsweep best r
  has out 'numbers +measured, on the hardware fabric'
  stop_opensm
}

test_a_fallback_to_tcp_is_found_before_the_first_change() {
  mpi_site
  campaign site.yaml "$FLOWS"
  exits 2 as_hardware ibccsweep run c.yaml -o r --yes
  has err 'c.yaml:2:.*a short run of w failed: the traffic did not cross this fabric'
  nothing_was_touched
}

test_doctor_sends_short_flows() {
  mpi_site
  campaign site.yaml "$FLOWS"
  # Its exit status is for libibverbs, which has no device here.
  exits 1 as_hardware ibccsweep doctor c.yaml
  has out 'paths +ok +w has a route for 2 flows'
  has out 'launch +ok +w starts as 3 ranks'
  has out 'flows +failed .*did not cross this fabric'
  touch crossing
  exits 1 as_hardware ibccsweep doctor site.yaml
  has out 'flows +ok +a ring of flows ran for a second, and the ports counted its bytes'
  sed -i 's/to: h4/to: h44/' c.yaml
  sed -i /^hosts/d site.yaml
  exits 1 as_hardware ibccsweep doctor c.yaml
  has out 'hosts +failed +no port on the fabric for h44'
  nothing_was_touched
}

test_a_collective_must_cross_the_fabric_by_some_algorithm() {
  mpi_site
  campaign site.yaml 'workloads: [{name: w, flows: {a: {collective: allgather, hosts: "h[1-3]", size: 3MiB}}}]'
  # A leaf of a tree sends only its own block, which is half of what a rank of this ring would.
  echo 0.5 >crossing
  exits 1 as_hardware ibccsweep doctor c.yaml
  has out 'flows +ok +w ran for a second, and the ports counted its bytes'
  echo 0.2 >crossing
  exits 1 as_hardware ibccsweep doctor c.yaml
  has out 'flows +failed .*did not cross this fabric'
}

# One switch, on which h1 and h2 have two adapters each, and h3 has one.
write_rails() {
  local i adapters=(- 'h1 mlx5_0' 'h1 mlx5_1' 'h2 mlx5_1' 'h2 mlx5_0' 'h3 mlx5_0')
  printf 'Switch 5 "S-%016x" # "s" base port 0 lid 10 lmc 0\n' 512
  for i in 1 2 3 4 5; do printf '[%d] "H-%016x"[1]\n' $i $((0x1000 * i)); done
  for i in 1 2 3 4 5; do
    printf '\nCa 1 "H-%016x" # "%s"\n[1](%x) "S-%016x"[%d] # lid %d lmc 0\n' $((0x1000 * i)) "${adapters[i]}" $((0x1000 * i + 1)) 512 $i $i
  done
}

test_rails_are_the_verified_ports_and_all_of_them_count() {
  write_rails >rails.topo
  ibccsweep emulate rails.topo -- bash -euo pipefail -c "
    source '$PROJECT/tests/scenarios/helpers.sh'; source '${BASH_SOURCE[0]}'; on_two_rails"
}

on_two_rails() {
  commands_site
  sed -i /rehearsal/d site.yaml
  echo 'traffic: {program: ./sender}' >>site.yaml
  # It reports 500 MB from h1, and has each port in the file `ports` count 260 MB more.
  cat >sender <<SCRIPT
#!/bin/bash
cd $PWD
[[ \$1 != --version && \$IBCCSWEEP_RANK == 0 ]] || exit 0
echo "\$*" >>arguments
printf '%s\n' 'ibccsweep-flows version=1 source=verbs flows=1' 'flow group=a from=h1 to=h2 gbps=8' end
words=\$((65000000 * \$(wc -l <arguments)))
sed "s/.*/counter & 1 PortCountersExtended.PortXmitData=\$words/" ports >$IBCCSWEEP_CONSOLE
sleep 0.2
SCRIPT
  chmod +x sender
  campaign site.yaml 'workloads: [{name: w, flows: {a: {from: h1, to: [h2, h3], rails: all}}}]'
  printf '%s\n' 0x1001 0x2001 >ports
  exits 1 as_hardware ibccsweep doctor c.yaml
  has arguments ' --guids=1001\+2001,4001\+3001,5001'
  has out 'flows +ok +w ran for a second, and the ports counted its bytes'
  sed -i 2d ports
  exits 1 as_hardware ibccsweep doctor c.yaml
  has out 'flows +failed .*did not cross this fabric: h1 reports 500,000,000 bytes'
}

test_a_benchmark_that_left_the_fabric_idle_gets_a_note() {
  commands_site
  campaign site.yaml 'baselines: []' 'workloads: [{name: w, command: [true], hosts: [h1, h2]}]'
  exits 0 as_hardware ibccsweep run c.yaml -o r --yes
  has <(ibccsweep show r 0) 'note .*hosts of w sent next to nothing'
  stop_opensm
}

test_a_command_off_hardware_is_not_called_measured() {
  local site
  for site in model.yaml emulated.yaml managed.yaml; do
    rm -rf r
    campaign $site 'sweep: {threshold: [9]}' 'objective: {maximize: threshold}' "$(job true)" \
      "hooks: {on_finish: [sh, -c, 'echo \$IBCCSWEEP_NUMBERS >numbers']}"
    exits 0 run
    equal "$(cat numbers)" rehearsed
    has <(ibccsweep best r) 'numbers +rehearsed'
    has <(ibccsweep export r --format junit) 'name="numbers" value="rehearsed"'
    has r/report.html '"source":"rehearsed"'
  done
}

test_a_victim_without_a_place_is_found_before_the_first_change() {
  commands_site
  sed -i /rehearsal/d site.yaml
  campaign site.yaml 'workloads: [{name: w, pattern: victim, hosts: "h[4-7]"}]'
  exits 2 as_hardware ibccsweep run c.yaml -o r --yes
  has err 'c.yaml:2:.*victim'
  campaign site.yaml 'workloads: [{name: w, flows: {victim: {from: h1, to: h1.example}}}]'
  exits 2 as_hardware ibccsweep run c.yaml -o r --yes
  has err 'c.yaml:2:.*h1 and h1.example are the same port'
  nothing_was_touched
}

test_a_small_memlock_limit_is_found_before_the_first_change() {
  mpi_site
  campaign site.yaml "$FLOWS"
  local limited=(prlimit --memlock=65536)
  if ((EUID == 0)); then limited+=(setpriv --bounding-set=-ipc_lock); fi
  exits 2 as_hardware "${limited[@]}" ibccsweep run c.yaml -o r --yes
  has err 'memlock limit of w on .* is 64 KiB, and its flows need 152 KiB'
  exits 1 as_hardware "${limited[@]}" ibccsweep doctor c.yaml
  has out 'memlock +failed'
  nothing_was_touched
}

# Six switches in a circle, each with one host. Shortest paths on one SL would deadlock there.
write_ring() {
  local i
  for i in 1 2 3 4 5 6; do
    printf 'Switch 3 "S-%016x" # "s%d" base port 0 lid %d lmc 0\n' $((0x200 + i)) $i $((10 + i))
    printf '[1] "H-%016x"[1]\n[2] "S-%016x"[3]\n[3] "S-%016x"[2]\n\n' $((0x1000 * i)) $((0x201 + i % 6)) $((0x201 + (i + 4) % 6))
    printf 'Ca 1 "H-%016x" # "h%d mlx5_0"\n[1](%x) "S-%016x"[1] # lid %d lmc 0\n\n' $((0x1000 * i)) $i $((0x1000 * i + 1)) $((0x200 + i)) $i
  done >ring.topo
}

test_a_fixed_sl_is_refused_where_the_routing_chooses_it() {
  write_ring
  ibccsweep emulate ring.topo -- bash -euo pipefail -c "
    source '$PROJECT/tests/scenarios/helpers.sh'; source '${BASH_SOURCE[0]}'; on_the_ring"
}

on_the_ring() {
  mkdir etc
  printf 'routing_engine lash\nqos TRUE\n' >etc/real.conf
  commands_site
  echo 'hosts: h[1-6]' >>site.yaml
  campaign site.yaml 'baselines: []' 'workloads: [{name: w, pattern: all-to-all}]'
  exits 2 run
  has err 'lash avoids deadlock by giving each path an SL, and h. -> h. has SL [1-9]; on SL 0'
  nothing_was_touched

  local from to level
  read -r from to level < <(sed -n 's/.* and h\(.\) -> h\(.\) has SL \([0-9]*\);.*/\1 \2 \3/p' err)
  has <(saquery --src-to-dst "$from:$to") "\ssl\.+0x$level$"
  campaign site.yaml 'baselines: []' "workloads: [{name: w, flows: {a: {from: h$from, to: h$to, sl: $level}}}]"
  exits 0 run

  # An engine that the campaign sets is known only once OpenSM has routed with it.
  printf 'qos TRUE\n' >etc/real.conf
  campaign site.yaml 'baselines: []' 'settings: {opensm_routing_engine: lash}' 'workloads: [{name: w, pattern: all-to-all}]'
  exits 1 ibccsweep run c.yaml -o swept --yes
  has err 'stopping .*lash avoids deadlock'
  absent swept/trials/000001/w.out
}
