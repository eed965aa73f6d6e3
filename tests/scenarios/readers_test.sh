#!/usr/bin/env bash
# The rows of tests/faults-1.1/MANIFEST.tsv that are about reading benchmark output and dumps.

inputs=$PROJECT/tests/faults-1.1

# shows EXPRESSION JSON: the value of a Python expression over the keys of the JSON in `out`.
shows() {
  equal "$(python3 -c 'import json, sys
print(json.dumps(eval(sys.argv[1], json.load(open("out")))))' "$1")" "$2"
}

is_two_leaves_and_a_spine() {
  exits 0 ibccsweep topology "$inputs/$1" --json
  shows 'switches, ca_ports, links' '[3, 4, 6]'
}

test_a_numeric_host_name_stays_out_of_an_nccl_row() {
  exits 0 ibccsweep parse nccl "$inputs/nccl-info-numeric-host.txt"
  shows 'metrics["gbps"], len(rows), warnings' '[377.6, 2, []]'
}

test_a_containers_name_stays_out_of_an_nccl_row() {
  exits 0 ibccsweep parse nccl "$inputs/nccl-info-container-host.txt"
  shows 'rows[0]["bytes"], rows[0]["type"]' '[1073741824, "float"]'
}

test_the_json_of_nccl_tests_is_read() {
  exits 0 ibccsweep parse nccl "$inputs/nccl-report.json"
  shows 'metrics["gbps"]' 376
}

test_perftests_failed_data_check_fails() {
  exits 1 ibccsweep parse perftest "$inputs/perftest-validation-failed.txt"
  shows 'status, metrics' '["failed", {}]'
  has err 'VALIDATION: FAILED'
}

test_osus_transmit_size_is_one_column() {
  exits 0 ibccsweep parse osu "$inputs/osu-transmit-size.txt"
  shows 'metrics["gbps"], rows[0]["transmit_size"]' '[192.2168, 2097152]'
}

test_a_dump_may_have_lost_its_tabs() { is_two_leaves_and_a_spine terminal-dropped-tabs.topo; }

test_a_dump_may_have_port_labels() { is_two_leaves_and_a_spine ibdiagnet-port-labels.iblinkinfo; }

test_the_lines_of_the_switches_are_a_whole_dump() {
  is_two_leaves_and_a_spine iblinkinfo-switches-only-line.txt
  exits 0 ibccsweep emulate two-switch.topo -- sh -c 'iblinkinfo --switches-only -l >switches.txt'
  equal "$(ibccsweep topology switches.txt --json)" "$(ibccsweep topology two-switch.topo --json)"
}
