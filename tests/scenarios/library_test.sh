#!/usr/bin/env bash
# `init`, the campaigns that it offers, and the schemas.

# follow TEMPLATE: writes it, and types the commands that `init` suggests.
follow() {
  mkdir study && cd study || return
  ibccsweep init "$1" | sed -n 's/^  ibccsweep /ibccsweep /p' >../steps
  exits 0 bash -e ../steps
}

verdict() { ibccsweep best results | head -n 3 | paste -sd ' '; }

test_every_template_passes_plan_by_itself_and_is_in_the_manual() {
  local file name
  for file in "$PROJECT"/experiments/*.yaml; do
    name=$(basename "$file" .yaml)
    exits 0 ibccsweep init "$name" -o "$name"
    has out '^  ibccsweep '
    lacks "$name" '\.\./'
    exits 0 ibccsweep plan "$name/campaign.yaml"
    has "$PROJECT/docs/campaigns.md" "^\| [^|]*\`$name\`"
  done
  equal "$(cd lustre && echo *)" 'campaign.yaml congest.sh end-session.sh site.yaml'
}

test_init_replaces_nothing() {
  mkdir study && cd study || return
  exits 0 ibccsweep init
  exits 0 ibccsweep init
  rm campaign.yaml
  echo mine >site.yaml
  exits 2 ibccsweep init
  has err '^site.yaml is in the way'
  equal "$(cat site.yaml)" mine
  absent campaign.yaml
  exits 2 ibccsweep init victum
  has err 'did you mean "victim"'
}

test_victim() { follow victim; has <(verdict) 'beats CC off'; }
test_incast() { follow incast; has <(verdict) 'beats CC off'; }
test_bisection() { follow bisection; has <(verdict) '[Nn]o better than CC off'; }
test_adaptive() { follow adaptive; has out 'beats CC off'; }

test_screen_then_confirm() {
  follow screen-then-confirm
  has tuned.conf '^congestion_control TRUE'
  equal "$(sqlite3 confirmed/index.db 'SELECT count(DISTINCT point), min(verified) FROM results')" '5|1'
}

test_qos() {
  follow qos
  equal "$(sqlite3 results/index.db 'SELECT count(*), sum(path_sl), min(verified) FROM results')" '4|8.0|1'
}

test_nvidia_generates_a_policy_for_each_point() {
  exits 0 ibccsweep init nvidia -o study
  echo 'mlnx_congestion_control 0' >base.conf
  exits 0 ibccsweep generate study/campaign.yaml --base base.conf -o g
  has g/conf/opensm_cc2.conf '^mlnx_congestion_control 2$'
  has g/conf/opensm_cc2.conf "^congestion_control_policy_file $PWD/g/conf/opensm_cc2.congestion_control_policy.conf$"
  has g/conf/opensm_cc2.congestion_control_policy.conf 'parameters: \(BW_G,400\),\(ALPHA,7864\)$'
  lacks g/conf cc_sw_
}

# conforms KIND FILE...
conforms() {
  ibccsweep schema "$1" | /usr/bin/python3 -c '
import json, sys, jsonschema, yaml
schema = json.load(sys.stdin)
for name in sys.argv[1:]:
    jsonschema.validate(yaml.safe_load(open(name)), schema)' "${@:2}"
}

test_the_schemas_take_the_examples_and_refuse_mistakes() {
  local mistake
  # The scenario's directory is a copy of configs/, where all other files are sites.
  conforms campaign "$PROJECT"/experiments/*.yaml checkpoint-traffic.yaml
  rm checkpoint-traffic.yaml
  conforms site ./*.yaml
  for mistake in 'sweep: {threshold: [16]}' 'sweep: {treshold: 1}' 'workloads: [{name: w, parser: ozu}]' \
    'site: {fabric: {kind: real}}' 'workloads: [{name: w, timeout: 30}]'; do
    echo "$mistake" >c.yaml
    exits 1 conforms campaign c.yaml
    has err ValidationError
  done
}

# The reader lists its keys when it meets one that it does not know.
test_the_schema_has_the_keys_of_the_reader() {
  local part text site='site: {fabric: {kind: model, topology: two-switch.topo'
  while read -r part text; do
    echo "$text" >c.yaml
    exits 2 ibccsweep plan c.yaml
    equal "$(sed -n 's/.*here the keys are //p' err | tr -d , | xargs -n 1 | sort | xargs)" \
      "$(ibccsweep schema | /usr/bin/python3 -c "import json, sys; print(*json.load(sys.stdin)['\$defs']['$part']['properties'])" | xargs -n 1 | sort | xargs)"
  done <<END
campaign zzzzzzzzzzzz: 1
workload workloads: [{zzzzzzzzzzzz: 1}]
group workloads: [{name: w, flows: {g: {zzzzzzzzzzzz: 1}}}]
parser workloads: [{name: w, command: [a], parser: {name: osu, zzzzzzzzzzzz: 1}}]
range sweep: {var_a: {to: 1, zzzzzzzzzzzz: 1}}
table sweep: {cct: {zzzzzzzzzzzz: 1}}
objective objective: {zzzzzzzzzzzz: 1}
search search: {zzzzzzzzzzzz: 1}
hooks hooks: {zzzzzzzzzzzz: 1}
site $site}, zzzzzzzzzzzz: 1}
fabric $site, zzzzzzzzzzzz: 1}}
model $site, model: {zzzzzzzzzzzz: 1}}}
subnet_manager $site}, subnet_manager: {zzzzzzzzzzzz: 1}}
launcher $site}, launcher: {zzzzzzzzzzzz: 1}}
traffic $site}, traffic: {zzzzzzzzzzzz: 1}}
END
}

test_the_hardware_template_is_rehearsed_under_commands() {
  mkdir study && cd study || return
  ibccsweep init hardware | grep -m 1 '^  ibccsweep emulate' >../step
  exits 0 bash ../step
  has out '^42 of 42 trials done'
  has err 'the victim is h'
  has err 'restored and verified 9 ports and .*rehearsal-opensm.conf'
  equal "$(sqlite3 rehearsal/index.db 'SELECT DISTINCT fabric, verified FROM results')" 'emulated|1'
  exits 0 ibccsweep best rehearsal
  has out 'beats CC off'
  has out 'numbers +simulated'
  equal "$(wc -c <rehearsal-opensm.conf)" 0
}

test_dcqcn() {
  follow dcqcn
  has <(verdict) 'beats CC off'
  has tuned.conf '^mlnx_congestion_control 2$'
  has tuned.congestion_control_policy.conf 'max: 409600$'
  exits 0 ibccsweep plan campaign.yaml --site dcqcn-cluster.yaml
}
