#!/usr/bin/env bash
# Real Slurm and sshd for the scenarios that run `in-cluster`. They live until the scenario ends.

# Our own surroundings, such as ibsim's library, stay out of the servers and so of their jobs.
serve() { env -i PATH=/run/bin:/usr/bin:/bin SLURM_CONF=/run/slurm/slurm.conf setsid --fork "$@" &>>/run/servers.log; }

install_programs() {
  mkdir -p /run/bin
  local package
  for package in "$@"; do find "$PROJECT/.deps/$package/usr/"*bin -type f -exec cp {} /run/bin \;; done
  PATH=/run/bin:$PATH
}

# start_sshd: answers for every host on port 22, and lets `ssh` log in as bench or root.
start_sshd() {
  install_programs openssh-server
  mkdir -m 700 /run/.ssh
  ssh-keygen -q -t ed25519 -N '' -f /run/host_key
  ssh-keygen -q -t ed25519 -N '' -f /run/.ssh/id_ed25519
  install -m 644 /run/.ssh/id_ed25519.pub /run/authorized_keys
  echo "* $(cat /run/host_key.pub)" >/run/.ssh/known_hosts
  echo 'KexAlgorithms curve25519-sha256' >/run/.ssh/config
  cat >/run/sshd_config <<CONF
HostKey /run/host_key
AuthorizedKeysFile /run/authorized_keys
StrictModes no
SetEnv PATH=/run/bin:/usr/bin:/bin SLURM_CONF=/run/slurm/slurm.conf
CONF
  # Open MPI's daemons take it that each host has a /tmp of its own.
  local n
  for n in {1..4}; do
    mkdir -m 1777 "/run/tmp.h$n"
    printf 'Match LocalAddress 127.0.1.%s\nSetEnv TMPDIR=/run/tmp.h%s\n' "$n" "$n" >>/run/sshd_config
  done
  serve /run/bin/sshd -D -e -f /run/sshd_config
  eventually ssh -q login true
}

all_idle() { [[ $(sinfo --noheader --format='%t %D' --partition=main 2>/dev/null) == 'idle 4' ]]; }

# start_slurm: four slurmd, h1 to h4. Jobs of the partition `urgent` pre-empt those of `main`.
start_slurm() {
  install_programs munge slurm-client slurmctld slurmd
  # Slurm's library goes by the program's name. Under Debian's, slurmctld takes itself for salloc,
  # and wrecks its table of nodes at the first step that has a host file.
  local program
  for program in /run/bin/*-wlm; do mv "$program" "${program%-wlm}"; done
  mkdir -p /run/munge /run/slurm/{state,h1,h2,h3,h4}
  mkdir -m 1777 /run/slurm/tmp.h{1..4}
  export SLURM_CONF=/run/slurm/slurm.conf
  cat >$SLURM_CONF <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=/run/munge/socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
SchedulerParameters=sched_interval=1,sched_min_interval=0,batch_sched_delay=0
MailProg=/bin/true
StateSaveLocation=/run/slurm/state
SlurmctldPidFile=/run/slurm/slurmctld.pid
SlurmdSpoolDir=/run/slurm/%n
SlurmdPidFile=/run/slurm/%n.pid
SlurmdLogFile=/run/slurm/%n.log
TmpFS=/run/slurm/tmp.%n
NodeName=h[1-4] NodeHostname=localhost Port=[7001-7004] CPUs=4 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES PriorityTier=1
PartitionName=urgent Nodes=ALL PriorityTier=2
CONF
  mungekey --keyfile=/run/munge/key
  serve munged --foreground --force --key-file=/run/munge/key --socket=/run/munge/socket \
    --pid-file=/run/munge/pid --seed-file=/run/munge/seed
  eventually test -S /run/munge/socket
  serve slurmctld -D
  eventually grep -q 'Running as primary' /run/servers.log
  local node
  for node in h{1..4}; do serve slurmd -D -N "$node" -d /run/bin/slurmstepd; done
  eventually all_idle
}

# For Open MPI with more ranks than cores, over the loopback.
export MPI_ENV='OMPI_MCA_pml: ob1, OMPI_MCA_btl: "self,tcp", OMPI_MCA_btl_tcp_if_include: lo,
  OMPI_MCA_oob_tcp_if_include: lo, OMPI_MCA_mpi_yield_when_idle: 1, OMPI_MCA_osc: ^sm, PMIX_MCA_gds: hash'

has_trials() { [[ -d r/trials/00000$1 ]]; }
running() { pgrep -x "$1" >/dev/null; }
count_is() { [[ $(pgrep -cx "$1") == "$2" ]]; }
no_jobs() { [[ -z $(squeue --noheader) ]]; }

# stubborn: writes ./stubborn, which ignores polite signals and leaves a child in another session.
# Both processes are called `noise`.
stubborn() {
  cp "$(command -v sleep)" noise
  printf '#!/bin/sh\ntrap "" TERM HUP INT\nsetsid %s/noise 600 &\nexec %s/noise 600\n' "$PWD" "$PWD" >stubborn
  chmod +x stubborn
}

# modulefiles: the modules stack/1 and stack/2, each with a program `which-stack`.
modulefiles() {
  local n
  for n in 1 2; do
    mkdir -p modules/stack "stack$n"
    printf '#%%Module\nprepend-path PATH %s\nsetenv STACK %s\n' "$PWD/stack$n" "$n" >"modules/stack/$n"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho "stack %s$STACK"\n' "$n" >"stack$n/which-stack"
    chmod +x "stack$n/which-stack"
  done
}

# What must hold of every launcher that reaches other hosts. site.yaml has h1 to h4.

check_arguments_arrive_as_typed() {
  cat >c.yaml <<'YAML'
site: site.yaml
baselines: []
workloads:
  - name: w
    hosts: [h2]
    env: {ODD: "a 'b' \"c\" $d `e`\nf", rank: r, hosts: h, mark: m, file: f}
    command: [sh, -c, 'printf "[%s]" "$ODD" "$rank$hosts$mark$file" "$@"', sh, "a b", "", '"q"', "'", $HOME, '*', '\n', ':', "x\ny", é, --mca]
YAML
  exits 0 run
  # shellcheck disable=SC2016
  equal "$(cat r/trials/000001/w.out)" $'[a \'b\' "c" $d `e`\nf][rhmf][a b][]["q"][\'][$HOME][*][\\n][:][x\ny][é][--mca]'
}

check_modules_are_swept() {
  modulefiles
  campaign site.yaml 'baselines: []' 'sweep: {var_stack: [stack/1, stack/2, stack/3]}' \
    'workloads: [{name: w, hosts: "h[1-2]", command: [which-stack], metrics: {stack: "stack (.*)"}}]'
  exits 1 run
  equal "$(sql 'select status, w_stack from results order by point')" 'ok|11.0 ok|22.0 failed|'
  equal "$(sql "select count(*) from results where reason like '%cannot load stack/3%'")" 1
}

# check_endings NAME COUNT WORKLOAD_KEYS: COUNT processes called NAME come up, and none is left after
# a timeout, a SIGTERM or a SIGKILL. The cleanup runs each time. The count is taken within a trial,
# because the check before the run starts the same program.
check_endings() {
  local name=$1 count=$2 keys=$3
  local cleanup="cleanup: [sh, -c, 'pgrep -cx $name >>$PWD/cleaned; true']"
  campaign site.yaml 'baselines: []' "workloads: [{name: w, $keys, timeout: 6s, $cleanup}]"
  start_run
  eventually has_trials 1
  eventually count_is "$name" "$count"
  runner_exits 1
  count_is "$name" 0 || fail "$name outlived the timeout"
  equal "$(sql 'select status from trials')" timeout

  rm -r r
  campaign site.yaml 'baselines: []' "workloads: [{name: w, $keys, $cleanup}]"
  start_run
  eventually has_trials 1
  eventually count_is "$name" "$count"
  kill -TERM "${runner:?}"
  runner_exits 143
  count_is "$name" 0 || fail "$name outlived SIGTERM"
  equal "$(sql 'select status from trials')" interrupted

  start_run
  eventually has_trials 2
  eventually count_is "$name" "$count"
  kill -KILL "$runner"
  runner_exits 137
  eventually count_is "$name" 0
  eventually awk 'END { exit NR != 3 }' cleaned
  equal "$(paste -sd ' ' cleaned)" '0 0 0'
}
