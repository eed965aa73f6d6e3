#!/usr/bin/env bash
# The rows of tests/faults/MANIFEST.tsv: files shaped after public bug reports. Those of the two
# campaigns are in manager_test.sh (back-to-back) and devices_test.sh (cable-flap).

faults=$PROJECT/tests/faults

# parses NAME [OPTION...]: the file's name starts with its format.
parses() { exits 0 ibccsweep parse "${1%%-*}" "$faults/$1.txt" "${@:2}"; }

# is_refused NAME PATTERN: for that one reason, and with no metrics.
is_refused() {
  exits 1 ibccsweep parse "${1%%-*}" "$faults/$1.txt"
  equal "$(printed 'status, metrics, len(problems)')" '["failed",{},1]'
  has err "$2"
}

# printed EXPRESSION: a Python expression over the keys of the JSON in `out`, as compact JSON.
printed() {
  python3 -c 'import json, sys
print(json.dumps(eval(sys.argv[1], json.load(open("out"))), separators=(",", ":")))' "$1"
}

# inside NAME COMMAND...: runs it on that topology.
inside() { exits 0 ibccsweep emulate "$faults/$1" -- "${@:2}"; }

test_every_file_has_a_row_and_a_test() {
  equal "$(tail -n +2 "$faults/MANIFEST.tsv" | cut -f1 | sort)" \
    "$(find "$faults" -type f ! -name MANIFEST.tsv -printf '%f\n' | sort)"
  grep -hv '^#' "$PROJECT"/tests/scenarios/{faults,manager,devices}_test.sh >code
  local file
  for file in "$faults"/*.{txt,topo,yaml}; do has code "$(basename "${file%.*}")"; done
}

test_tables_that_look_alike_give_the_right_number() {
  parses perftest-report-both
  equal "$(printed 'metrics["gbps"], len(rows)')" '[184.5,1]'
  parses imb-rma-two-modes --row "mode = 'non_aggregate' AND bytes = 65536"
  equal "$(printed 'metrics["gbps"]')" 57.61408
  parses imb-rma-two-modes --row "mode = 'aggregate' AND bytes = 65536"
  equal "$(printed 'metrics["gbps"]')" 96.02344
}

test_a_run_that_measured_nothing_fails_with_its_cause() {
  is_refused nccl-one-rank 'one rank'
  is_refused nccl-no-mpi 'MPI=1'
  is_refused perftest-cpufreq-zero 'nothing was measured'
  is_refused perftest-negative '-17.42.*negative'
  sed 's/0\.00/125.00/g' "$faults/perftest-cpufreq-zero.txt" >measured.txt
  exits 0 ibccsweep parse perftest measured.txt
  equal "$(printed 'metrics["gbps"]')" 1.048576
}

test_foreign_text_and_bare_headings_are_read_past() {
  parses nccl-info-in-row
  equal "$(printed '[row["gbps"] for row in rows]')" '[166.48,172.88,176.08]'
  equal "$(printed metrics)" '{"gbps":176.08,"latency_us":6098.2}'
  parses osu-ibarrier
  equal "$(printed metrics)" '{"latency_us":14.62}'
  local name
  for name in osu-timestamp-output osu-tag-midline; do
    parses "$name"
    equal "$(printed 'metrics["gbps"], len(rows), warnings')" '[96.094,3,[]]'
  done
}

test_a_fallback_draws_a_warning() {
  parses nccl-socket-fallback
  equal "$(printed 'metrics["gbps"], len(warnings)')" '[9.28,1]'
  has err 'NCCL.*Socket.*may not have used the fabric'
  parses osu-ucx-old-warning
  equal "$(printed 'metrics["gbps"]')" 96.094
  has err "UCX: device 'mlx5_3:1' is not available"
}

# counts_are FILE RATES
counts_are() {
  exits 0 ibccsweep topology "$faults/$1" --json
  equal "$(printed 'switches, ca_ports, links, rates')" "[1,3,3,$2]"
}

test_a_port_may_have_no_lid_yet() {
  counts_are lid-65535.topo '{"4xEDR":3}'
  inside lid-65535.topo ibnetdiscover
  has out '"alder03 mlx5_0" lid 0 4xEDR'
}

test_tabs_in_a_dump_are_blanks() {
  counts_are tabs-between-columns.topo '{"4xEDR":2,"4xFDR":1}'
  inside tabs-between-columns.topo ibnetdiscover
  equal "$(grep -oE 'lid [0-9]+ lmc' out | sort | cut -d' ' -f2 | paste -sd' ')" '1 2 3 4'
  has out '"alder03 mlx5_0" lid 4 4xFDR'
  exits 0 ibccsweep emulate --refuse-cc 'alder02 mlx5_0' "$faults/tab-in-description.topo" -- ibnetdiscover
  has out '"alder02 mlx5_0" lid 3'
}

test_a_router_keeps_its_lid_and_rate() {
  inside router-1x.topo ibnetdiscover
  has out '"leaf-a/RT" lid 4 1xHDR'
  inside router-4x.topo ibnetdiscover
  has out '"leaf-a/RT" lid 4 4xHDR'
  local rate
  for rate in 4xSDR 2xQDR 12xDDR 8xFDR 4xEDR; do
    sed "s/1xHDR/$rate/" "$faults/router-1x.topo" >other.topo
    exits 0 ibccsweep emulate other.topo -- ibnetdiscover
    has out "\"leaf-a/RT\" lid 4 $rate"
  done
}

test_iblinkinfo_serves_as_a_dump() {
  counts_are iblinkinfo.txt '{"4xEDR":3}'
  inside iblinkinfo.txt ibnetdiscover
  has out '\(200aa0000010021\).*"alder03 mlx5_0" lid 4 4xEDR'

  exits 0 ibccsweep emulate two-switch.topo -- \
    sh -c 'iblinkinfo >plain.txt; iblinkinfo -l >lines.txt; iblinkinfo -p >more.txt; iblinkinfo --switches-only >part.txt'
  local file wanted
  wanted=$(ibccsweep topology two-switch.topo --json)
  for file in plain.txt lines.txt more.txt; do
    equal "$(ibccsweep topology "$file" --json)" "$wanted"
  done
  exits 2 ibccsweep topology part.txt
  has err 'part.txt:[0-9]+: .*--switches-only'
}

test_nvidias_own_values_draw_no_warning() {
  echo 'sweep: {opensm_sm_priority: [1]}' >c.yaml
  printf 'fdr10 255\nrouting_engine ar_updn,minhop\n' >bare.conf
  { cat bare.conf; echo 'mlnx_congestion_control 0'; } >nvidia.conf
  { cat bare.conf; echo 'congestion_control FALSE'; } >upstream.conf
  local name
  for name in bare nvidia; do
    exits 0 ibccsweep generate c.yaml --base "$name.conf" -o "$name"
    lacks err 'fdr10|ar_updn'
  done
  exits 0 ibccsweep generate c.yaml --base upstream.conf -o upstream
  has err "only NVIDIA's OpenSM takes fdr10 255"
  has err "only NVIDIA's OpenSM takes routing_engine ar_updn"
}

test_the_model_refuses_standard_parameters_with_a_base_of_nvidias() {
  echo 'mlnx_congestion_control 0' >nvidia.conf
  campaign '{fabric: {kind: model, topology: two-switch.topo}, subnet_manager: {base_config: nvidia.conf}}' \
    'sweep: {threshold: [8]}'
  exits 2 run
  has err "NVIDIA's OpenSM, which would ignore"
  absent r
}
