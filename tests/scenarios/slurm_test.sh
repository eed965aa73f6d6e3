#!/usr/bin/env bash
# Jobs on four real slurmd, under `emulate`.
export fabric=two-switch.topo machine=in-cluster
# shellcheck source=tests/scenarios/servers.sh
source "$PROJECT/tests/scenarios/servers.sh"

# slurm_site [LAUNCHER_KEYS [ENV]]
slurm_site() {
  start_slurm
  if [[ ${1:-} == *via* ]]; then start_sshd; fi
  # Without async_modex, Open MPI 4.1 now and then crashes in MPI_Init under Slurm, when a peer's message
  # reaches a rank that still waits in the first fence. With it, the daemons of mpirun 4.1.0 crash.
  printf '%s\n' 'fabric: {kind: hardware}' 'hosts: h[1-4]' 'traffic: mpi' \
    "launcher: {kind: slurm, env: {$MPI_ENV, OMPI_MCA_pmix_base_async_modex: 1${2:+, $2}}${1:+, $1}}" >site.yaml
}

# Slurm 20.11 gives its first job the number 2, and later releases 1.
held_job() { sed -nE 's/.*(holding|running within) Slurm job ([0-9]+)$/\2/p' err; }
is_running() { [[ $(squeue --noheader --format=%T --jobs "$1") == RUNNING ]]; }

test_mpi_flows_run_in_one_allocation() {
  slurm_site 'user: bench, args: [--partition=main, --mpi, pmix]'
  # shellcheck disable=SC2016
  echo 'echo "$SLURM_PROCID $SLURMD_NODENAME $(id -un) job $SLURM_JOB_ID"' >who.sh
  campaign site.yaml 'sweep: {threshold: [1]}' 'workloads:' \
    '  - {name: who, command: [sh, "{{campaign_dir}}/who.sh"], ranks: 3, hosts: [h4, h2]}' \
    '  - {name: cut, pattern: bisection, duration: 400ms, warmup: 900ms}' \
    '  - {name: load, pattern: incast, alongside: cut, warmup: 100ms}' \
    'expect: [cut_flows_min_gbps > 0, load_flows_min_gbps > 0]'
  exits 0 run
  local id
  id=$(held_job)
  equal "$(sort -u r/trials/*/who.out | paste -sd ,)" "0 h4 bench job $id,1 h4 bench job $id,2 h2 bench job $id"
  equal "$(sql "select step, sender, receiver from flows where trial = 2 and workload = 'cut'")" \
    '1|h1|h3 1|h2|h4 2|h1|h4 2|h2|h3'
  equal "$(sql "select count(*) from flows where trial = 2 and workload = 'load'")" 3
  eventually no_jobs
}

test_mpi_runs_each_collective_alone() {
  slurm_site 'args: [--mpi, pmix]'
  local name workloads=()
  for name in allreduce alltoall allgather gather; do
    workloads+=("  - {name: $name, duration: 400ms, warmup: 200ms, flows: {job: {collective: $name, hosts: [h3, h1, h4], size: 96KiB}}}")
  done
  campaign site.yaml 'baselines: []' 'workloads:' "${workloads[@]}"
  exits 0 run
  equal "$(sql "select sender, receiver from flows where workload = 'gather'")" 'h1|h3 h4|h3'
  # Rounds follow each other without a rest, so rate times time is about the KiB of a round's flows.
  local kib
  for name in allreduce:384 alltoall:192 allgather:192 gather:192; do
    kib=${name#*:} name=${name%:*}
    equal "$(sql "select ${name}_job_gbps * ${name}_job_time_us * 125 / 1024 / $kib between 0.5 and 2 from results")" 1
  done
}

test_mpi_collectives_and_bursts_run_beside_each_other() {
  slurm_site 'args: [--mpi, pmix]'
  cat >c.yaml <<'YAML'
site: site.yaml
baselines: []
workloads:
  - name: w
    duration: 1s
    warmup: 200ms
    flows:
      reduce: {collective: allreduce, hosts: "h[1-4]", qps: 2, rails: all}
      swap: {collective: alltoall, hosts: "h[2-4]", size: 1000, pause: 1ms}
      spread: {collective: allgather, hosts: [h4, h1]}
      collect: {collective: gather, hosts: [h2, h1, h3], pause: 20ms}
      burst: {from: h1, to: h3, pause: 20ms, probe: true}
      steady: {from: h2, to: h1}
  - {name: load, alongside: w, warmup: 100ms, flows: {job: {collective: allreduce, hosts: "h[1-2]", pause: 5ms}}}
expect: [steady_gbps > 0, burst_latency_us > 0, job_time_us > 0, job_min_gbps > 0]
YAML
  exits 0 run
  local group
  for group in reduce swap spread collect burst; do
    equal "$(sql "select w_${group}_min_gbps > 0 and w_${group}_time_us > 0 and w_${group}_p99_time_us > 0 from results")" 1
  done
  equal "$(grep group=collect r/trials/000001/w.out | grep -o 'time_us=.*interval' | uniq | wc -l)" 1
  # A flow that rests for 20 ms on average after each 64 KiB sends 0.026 Gb/s at most.
  equal "$(sql 'select w_burst_gbps < 0.04, w_collect_gbps < 2 * 0.04 from results')" '1|1'
  has err 'one setting of .rails., so the workload.s highest also holds for swap'
  eventually no_jobs
}

test_ranks_start_in_the_named_order() {
  slurm_site
  # shellcheck disable=SC2016
  local who='command: [sh, -c, "echo $SLURM_PROCID $SLURMD_NODENAME"]'
  campaign site.yaml 'baselines: []' 'workloads:' \
    "  - {name: all, $who, hosts: [h3, h1, h4, h2]}" \
    "  - {name: some, $who, hosts: [h4, h2, h1], ranks: 3, ranks_per_host: 2}"
  local start
  for start in env 'salloc --nodes=4 --ntasks-per-node=2'; do
    rm -rf r
    # shellcheck disable=SC2086 # several words
    exits 0 $start ibccsweep run c.yaml -o r --yes
    equal "$(sort r/trials/000001/all.out | paste -sd ,)" '0 h3,1 h1,2 h4,3 h2'
    equal "$(sort r/trials/000001/some.out | paste -sd ,)" '0 h4,1 h4,2 h2'
  done
}

test_steps_side_by_side_share_the_memory_of_the_job() {
  slurm_site
  campaign site.yaml 'baselines: []' 'workloads:' \
    '  - {name: load, alongside: w, warmup: 1s, hosts: "h[1-4]", command: [sleep, "601"]}' \
    '  - {name: w, hosts: h1, timeout: 15s, command: [pgrep, -cxf, sleep 601]}'
  exits 0 salloc --nodes=4 --mem=500 ibccsweep run c.yaml -o r --yes
  equal "$(cat r/trials/000001/w.out)" 4
}

test_arguments_arrive_as_typed_via_a_login_host() {
  slurm_site 'user: bench, via: login'
  check_arguments_arrive_as_typed
  eventually no_jobs
}

test_modules_are_swept() {
  slurm_site "modules: ['{{var_stack}}']" "MODULEPATH: $PWD/modules"
  check_modules_are_swept
}

test_mpi_flows_never_outlive_the_run() {
  slurm_site
  check_endings ibccsweep-mpi 4 'pattern: all-to-all, warmup: 10m, duration: 1s'
  eventually no_jobs
}

test_nothing_outlives_any_ending_via_a_login_host() {
  slurm_site 'via: login'
  stubborn
  check_endings noise 8 'command: [./stubborn], ranks_per_host: 1'
  eventually no_jobs
}

test_tasks_end_even_if_srun_and_the_guardian_are_killed_too() {
  slurm_site 'heartbeat: 3s'
  stubborn
  campaign site.yaml 'baselines: []' 'workloads: [{name: w, command: [./stubborn], ranks: 4}]'
  start_run
  eventually count_is noise 8
  # shellcheck disable=SC2046 # one word for each process
  kill -KILL $(pgrep -f 'internal guardian') $(pgrep -x srun) "${runner:?}"
  runner_exits 137
  eventually count_is noise 0
  eventually no_jobs
  exits 0 ibccsweep restore
}

test_other_jobs_stop_a_run_unless_the_fabric_is_shared() {
  slurm_site
  sed -i 's/h\[1-4\]/h[1-3]/' site.yaml
  campaign site.yaml 'sweep: {threshold: [1, 2]}' "$(job 'until test -e go; do sleep 0.05; done' 'ranks: 1')"
  start_run
  eventually has_trials 1
  local other
  other=$(sbatch --parsable --uid=bench --chdir=/run/bench --nodelist=h4 --wrap='sleep 600')
  eventually is_running "$other"
  touch go
  runner_exits 1
  has err "other Slurm jobs are running: $other .bench."
  equal "$(sql 'select status from trials')" interrupted

  exits 2 run
  has err 'fabric.shared'
  exits 1 ibccsweep doctor site.yaml
  has out "other jobs .*$other .bench."
  echo '{fabric: {kind: hardware}, launcher: {kind: mpirun}}' >mpirun.yaml
  exits 2 ibccsweep run c.yaml --site mpirun.yaml -o other --yes
  has err 'other Slurm jobs are running'
  exits 1 ibccsweep doctor mpirun.yaml
  has out "other jobs +failed .*$other .bench."
  sed -i 's/kind: hardware/&, shared: true/' site.yaml
  exits 0 run
  equal "$(sql "select count(*) from trials where status = 'ok'")" 3
}

test_preemption_can_be_resumed() {
  slurm_site
  campaign site.yaml 'sweep: {threshold: [1, 2]}' "$(job 'test {{trial}} != 2 || sleep 600' 'ranks: 4')"
  start_run
  eventually running sleep
  srun --partition=urgent --nodes=1 true
  runner_exits 1
  has err "Slurm job $(held_job) is over.*run the same command"
  absent "$IBCCSWEEP_EMULATED"/state/*.journal
  exits 0 run
  equal "$(sql 'select status from trials')" 'ok interrupted ok ok'
}

test_an_enclosing_job_is_used_and_left_before_its_time_limit() {
  slurm_site
  campaign site.yaml 'sweep: {threshold: [1, 2]}' \
    "$(job "echo job \$SLURM_JOB_ID; until test -e go; do sleep 0.05; done; test -e resumed -o {{trial}} = 1 || sleep 600" 'ranks: 4')"
  exits 2 salloc --nodes=3 ibccsweep run c.yaml -o r --yes
  has err 'which we were started in, does not hold h4'

  salloc --nodes=4 --ntasks-per-node=2 --time=10 ibccsweep run c.yaml -o r --yes >out 2>err &
  runner=$!
  eventually has_trials 1
  scontrol update JobId="$(held_job)" EndTime=now+12
  touch go
  runner_exits 1
  has err 'stopping before the time limit'
  equal "$(sort -u r/trials/000001/w.out)" "job $(held_job)"
  touch resumed
  exits 0 run
  equal "$(sql "select status from trials where status != 'interrupted'")" 'ok ok ok'
}

test_hosts_that_slurm_cannot_give_are_refused() {
  slurm_site
  scontrol update NodeName=h3 State=drain Reason=test
  campaign site.yaml 'workloads: [{name: w, pattern: incast}]'
  exits 2 run
  has err 'Slurm cannot give us h3 .drained'
  scontrol update NodeName=h3 State=resume
  eventually all_idle
  sed -i 's/kind: slurm/&, args: [--partition=nope]/' site.yaml
  exits 2 run
  has err 'salloc .*[Ii]nvalid partition'
  absent r
}

test_the_job_array_template_runs_and_merges_shards() {
  start_slurm
  campaign model.yaml 'sweep: {threshold: [1, 5, 9, 15], marking_rate: [0, 3]}' \
    'workloads: [{name: w, pattern: victim}]' 'objective: {maximize: victim_gbps}'
  exits 0 ibccsweep run c.yaml -o whole
  LD_PRELOAD='' sbatch --array=0-2 "$PROJECT/templates/shards.sbatch" c.yaml r
  eventually test -d r
  eventually no_jobs
  local scores='select point, score from results order by point'
  equal "$(sql "$scores")" "$(sqlite3 whole/index.db "$scores" | paste -sd ' ')"
  equal "$(sql "select value from provenance where name = 'shard'")" '1/3 2/3 3/3'
}

test_the_nightly_template_compares_rotates_and_comes_again() {
  start_slurm
  cp model.yaml old-stack.yaml
  cp model.yaml new-stack.yaml
  campaign model.yaml 'baselines: []' 'objective: {maximize: w_x}' "$(job 'cat rate' "metrics: {x: '(.+)'}")"
  # shellcheck disable=SC2317 # called through `exits`
  night() { LD_PRELOAD='' KEEP=2 AGAIN=${1:-} sbatch --wait "$PROJECT/templates/nightly.sbatch" c.yaml store old-stack.yaml new-stack.yaml; }
  echo 100 >rate
  exits 0 night
  cp -a store/builds/*/new-stack store/reference
  exits 0 night
  echo 94 >rate
  exits 1 night now+1day
  has nightly.log '^failed: new-stack;'
  equal "$(find store/builds -name '*-stack.xml' | wc -l) $(find store/builds -name report.html | wc -l)" '4 4'
  equal "$(squeue --noheader --states=pending --format=%j)" ibccsweep-nightly
}

is_latest_cause() { [[ $(field '*(job["id"] for job in j["episodes"][-1]["jobs"])' 2>/dev/null || true) == "$1" ]]; }

test_jobs_that_start_and_end_during_a_watch_get_their_own_episodes() {
  slurm_site
  route_once
  traffic incast 'hot: {from: "h[2-3]", to: h1}'
  : >err
  ibccsweep hotspots site.yaml --for 5min --every 500ms --json >out 2>err &
  runner=$!
  logged 1 watching
  # Both jobs have the same hosts, and the second has a name that imitates a line of squeue.
  local name id ids=()
  for name in first $'second|h4\n99|root|forged'; do
    id=$(sbatch --parsable --job-name "$name" --nodelist 'h[1-3]' --output /dev/null --wrap 'sleep 600')
    ids+=("$id")
    eventually is_running "$id"
    play incast
    eventually is_latest_cause "$id"
    console idle
    logged ${#ids[@]} 'has ended'
    scancel "$id"
    eventually no_jobs
  done
  kill -TERM "$runner"
  runner_exits 143
  equal "$(field '*([(job["id"], job["role"]) for job in e["jobs"]] for e in j["episodes"])')" \
    "[('${ids[0]}', 'cause')] [('${ids[1]}', 'cause')]"
  equal "$(field '*sorted(job["user"] + ":" + job["name"][:9] for job in j["jobs"])')" 'root:first root:second|h4'
}
