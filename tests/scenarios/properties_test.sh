#!/usr/bin/env bash
# Seeded properties of the commands that write a site's files, with real OpenSM as the judge.

test_no_command_alters_an_option_that_it_did_not_list() {
  exits 0 ibccsweep emulate two-switch.topo -- python3 -B "$PROJECT/tests/scenarios/random_configs.py" 1 25
}

test_two_subnets_with_standard_cc_end_where_they_began() {
  exits 0 python3 -B "$PROJECT/tests/scenarios/random_deploys.py" standard 1 8
}

test_two_subnets_with_dcqcn_end_where_they_began() {
  exits 0 python3 -B "$PROJECT/tests/scenarios/random_deploys.py" dcqcn 1 6
}
