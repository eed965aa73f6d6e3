#!/usr/bin/env bash
# Real verbs over Soft-RoCE, in a virtual machine. OpenSM's fabric is emulated beside it.
export fabric=two-switch.topo machine=in-softroce

# ibsim's library hides the real devices.
# packets [DEVICE]
packets() { LD_PRELOAD='' cat /sys/class/infiniband/"${1:-rxe0}"/ports/1/hw_counters/rcvd_pkts; }

# The device's own counter must bear out the rates: a packet holds at most 4,096 bytes.
check_against_the_device() {
  local before=$1 seconds=$2 claimed
  claimed=$(sql "select cast(sum(gbps) * 1e9 / 8 * $seconds / 4096 as integer) from flows where workload = 'w'")
  ((claimed > 0 && $(packets) - before >= claimed)) || fail "$claimed packets claimed, $(($(packets) - before)) counted"
}

test_verbs_flows_move_checked_data() {
  cat >c.yaml <<'YAML'
site: {fabric: {kind: hardware}, hosts: "h[1-7]", subnet_manager: {apply: direct}}
settings: {service_levels: [0, 1]}
baselines: []
workloads:
  - name: w
    duration: 3s
    warmup: 1s
    depth: 4
    flows:
      many: {from: [h2, h3], to: [h4, h5], size: 16KiB}
      wide: {from: h4, to: h2, size: 1000, depth: 16, qps: 3, sl: 1, probe: true}
      ping: {from: h2, to: h3, probe: only}
  - {name: load, alongside: w, warmup: 200ms, depth: 2, flows: {one: {from: h6, to: h7}}}
expect: [many_min_gbps > 0, wide_gbps > 0, one_gbps > 0, ping_latency_us > 0, wide_p99_latency_us >= wide_latency_us]
YAML
  local before
  before=$(packets)
  exits 0 run
  check_against_the_device "$before" 3
  equal "$(sql "select sender, receiver from flows where flow_group = 'many'")" 'h2|h4 h2|h5 h3|h4 h3|h5'
  has r/trials/000001/w.out '^host h5 is .*rxe0 port 1, GID . .::ffff:192.0.2.1'
  has r/trials/000001/w.out 'group=wide .* sl=1 bytes=1000 .* interval_s=0.08 series_gbps=([^,]+,){49}[^,]+$'
}

# Each device reaches only itself, so a flow works only if its n-th ports are joined to each other.
add_second_rail() {
  ip link add fabric1 type dummy
  ip link set fabric1 mtu 4200 up
  ip address add 198.51.100.1/24 dev fabric1
  rdma link add rxe1 type rxe netdev fabric1
}

port_guid() { cut -d : -f 5- "/sys/class/infiniband/$1/ports/1/gids/0" | tr -d :; }

# on_ranks COUNT OPTION...: runs ibccsweep-verbs, with the report in `out`. Rank 0 gets our input.
on_ranks() {
  local rank others=()
  for ((rank = 1; rank < $1; rank++)); do
    ibccsweep-verbs --local --rank $rank "${@:2}" &
    others+=($!)
  done
  exits 0 ibccsweep-verbs --local --rank 0 "${@:2}"
  for rank in "${others[@]}"; do wait "$rank"; done
}

# rate_of PATTERN: the sum of the rates of the flows in `out` that match, in whole kbit/s.
rate_of() { sed -n "/$1/s/^flow .* gbps=\([^ ]*\) .*/\1/p" out | awk '{ sum += $1 } END { printf "%d", sum * 1e6 }'; }

test_collectives_and_bursts_run_on_two_rails() {
  unset LD_PRELOAD
  export IBCCSWEEP_TOKEN=a-long-enough-secret-token
  add_second_rail
  on_ranks 3 --duration 3s --warmup 500ms \
    --flows 'name=reduce collective=allreduce hosts=a,b,c qps=2 rails=all' \
    --flows 'name=swap collective=alltoall hosts=a,b,c pause=10ms rails=all' \
    --flows 'name=spread collective=allgather hosts=c,b,a rails=all' \
    --flows 'name=collect collective=gather hosts=b,a,c qps=2 pause=100ms rails=2' \
    --flows 'name=burst from=a to=c size=4KiB qps=2 pause=100ms probe=true rails=3' \
    --flows 'name=steady from=b to=a size=4KiB depth=1 rails=all'
  has out '^host c is .*rxe0 port 1, .*; rxe1 port 1, GID . .::ffff:198.51.100.1'
  equal "$(grep -c '^flow .* rails=2$' out)" 16
  equal "$(grep -c '^flow .* time_us=[1-9].* p99_time_us=[1-9]' out)" 15
  lacks out ' gbps=0 '
  equal "$(grep group=collect out | grep -o 'time_us=.*interval' | uniq | wc -l)" 1
  # Four queue pairs that rest for 100 ms on average after each 4 KiB send 1,311 kbit/s at most.
  (($(rate_of group=burst) < 2000)) || fail 'the bursts did not rest'
  # The second rail has carried about half of the bytes, in packets of at most 4,096.
  local third=$(($(rate_of flow) * 125 * 3 / 4096 / 3))
  ((third > 0 && $(packets rxe1) >= third)) || fail "rxe1 counted $(packets rxe1) packets, which is under $third"

  # A rank sends only from the ports that it is given, and a collective has the rails that all have.
  local before
  before=$(packets rxe0)
  rm out
  { eventually grep -qs measuring out && sleep 0.5; } |
    on_ranks 2 --flows 'collective=allreduce hosts=a,b rails=all' --until-input --duration 1h --warmup 200ms \
      --guids "$(port_guid rxe1)+$(port_guid rxe0),$(port_guid rxe1)"
  equal "$(grep -c '^flow .* time_us=[1-9].* rails=1$' out)" 2
  equal "$(packets rxe0)" "$before"
}

test_perftest_flows_move_checked_data() {
  # ib_write_bw checks nothing itself. With its buffers in files, we can.
  mkdir bin
  cat >bin/ib_write_bw <<'SCRIPT'
#!/bin/bash
[[ ${*: -1} == 127.0.0.1 ]] && side=client || side=server
file=$BUFFERS/$3.$side
head -c 1M /dev/zero >"$file"
echo "$*" >"$file.arguments"
exec /usr/bin/ib_write_bw --mmap="$file" "$@"
SCRIPT
  chmod +x bin/ib_write_bw
  mkdir w load
  cat >c.yaml <<YAML
site:
  fabric: {kind: hardware}
  subnet_manager: {apply: direct}
  traffic: perftest
  launcher: {env: {PATH: "$PWD/bin:$PATH"}}
baselines: []
workloads:
  - {name: w, pattern: incast, hosts: "h[1-3]", duration: 3s, warmup: 2s, depth: 4, size: 8KiB, env: {BUFFERS: $PWD/w}}
  - {name: load, alongside: w, depth: 2, flows: {one: {from: h6, to: h7}}, env: {BUFFERS: $PWD/load}}
expect: [flows_min_gbps > 0, one_gbps > 0]
YAML
  local before client
  before=$(packets)
  exits 0 run
  check_against_the_device "$before" 3
  equal "$(sql "select sender, receiver from flows where workload = 'w'")" 'h2|h1 h3|h1'
  equal "$(grep -c 'RDMA_Write BW Test' r/trials/000001/w.err)" 2
  # Two flows before the first change, and two in the trial.
  equal "$(find w -name '*.client' | wc -l)" 4
  # It sends the first message of its buffer into the second of the server's.
  for client in w/*.client; do
    has "$client.arguments" ' --pkey_index=0 '
    cmp --bytes=8192 "$client" "${client%.client}.server" 0 8192
    ! cmp --quiet --bytes=8192 "$client" /dev/zero || fail "$client sent only zeros"
  done
  ! pgrep -x ib_write_bw || fail 'ib_write_bw is still running'
}

# as_member P_KEY COMMAND...: runs it where the port's only P_Key reads as that.
as_member() {
  echo "$1" >"key-$1"
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount sh -ec 'mount --bind "$0" /sys/class/infiniband/rxe0/ports/1/pkeys/0; exec "$@"' "key-$1" "${@:2}"
}

test_a_flow_needs_one_full_member_of_a_partition() {
  unset LD_PRELOAD
  export IBCCSWEEP_TOKEN=a-long-enough-secret-token
  local program flow=(--local --flows 'from=a to=b depth=4' --duration 500ms)
  for program in ibccsweep-verbs ibccsweep-perftest; do
    as_member 0x7fff "$program" "${flow[@]}" --rank 1 2>receiver.err &
    exits 1 as_member 0x7fff "$program" "${flow[@]}" --rank 0
    ! wait $! || fail 'the receiver went on'
    has err 'a -> b: the two ports share no partition .* are 0x7fff, .* partitions.conf'
  done

  as_member 0xffff ibccsweep-verbs "${flow[@]}" --rank 1 &
  exits 0 as_member 0x7fff ibccsweep-verbs "${flow[@]}" --rank 0
  wait $!
  has out '^flow .* from=a to=b '
}

is_listening() { [[ -n $(ss --no-header --listening --tcp sport 18600) ]]; }

test_only_holders_of_the_token_may_join() {
  unset LD_PRELOAD
  local verbs=(ibccsweep-verbs --local --flows 'from=a to=b depth=4' --duration 500ms)
  exits 2 "${verbs[@]}" --rank 0
  has err 'set IBCCSWEEP_TOKEN'
  exits 2 ibccsweep-perftest --flows 'from=a to=b pause=1ms' --rank 0
  has err 'ib_write_bw cannot rest between messages'
  export IBCCSWEEP_TOKEN=the-right-secret-token
  exits 1 "${verbs[@]}" --rank 0 --guids 12,34
  has err 'no active port with GUID 0x0*12 for a; there is rxe0 port 1'

  "${verbs[@]}" --rank 0 >report &
  local leader=$!
  eventually is_listening
  exec 3<>/dev/tcp/127.0.0.1/18600 4<>/dev/tcp/127.0.0.1/18600
  head -c 200 /dev/urandom >&4
  IBCCSWEEP_TOKEN=the-wrong-secret-token exits 1 "${verbs[@]}" --rank 1
  has err 'did not admit us'
  exits 0 "${verbs[@]}" --rank 1
  wait $leader
  exits 0 ibccsweep parse flows report
  has out '"flows_fairness": 1'
}
