#!/usr/bin/env bash
# The installed program, as the user `bench`, with the checkout out of sight.
export machine=in-cluster

# as_stranger PREFIX SCRIPT
as_stranger() {
  # shellcheck disable=SC2016
  unshare --mount sh -ec 'mount -t tmpfs none "$PROJECT"; umount /run/build; cd /run/bench
    exec setpriv --reuid bench --regid bench --clear-groups env -i HOME=/run/bench PATH="$0/bin:/usr/bin:/bin" bash -ec "$1"' "$@"
}

install_it() { cmake --install /run/build --prefix /run/prefix >/dev/null; }

test_cmake_install_brings_what_the_emulator_needs() {
  install_it
  exits 0 as_stranger /run/prefix 'ibccsweep init netpipe && ibccsweep run campaign.yaml -o results'
  has out '5 ok'
}

test_the_package() {
  cpack --config /run/build/CPackConfig.cmake -B /run/package >/dev/null
  dpkg-deb --field /run/package/*.deb Depends >depends
  has depends 'libibumad3.*libyaml-cpp'
  # What apt would bring to a machine that has nothing, recommendations and all.
  apt-get install --simulate -o Dir::State::status=/dev/null -o Dir::Cache=/run/package \
    -o APT::Install-Recommends=true /run/package/*.deb >pulled
  has pulled '^Inst ibsim-utils '
  lacks pulled '^Inst opensm '

  dpkg-deb --extract /run/package/*.deb /run/root
  absent /run/root/usr/libexec
  exits 0 as_stranger /run/root/usr 'ibccsweep init && ibccsweep run campaign.yaml -o results && ibccsweep best results'
  has out '13 ok'
  exits 0 as_stranger /run/root/usr 'ibccsweep plan /run/root/usr/share/ibccsweep/experiments/nvidia.yaml; ibccsweep --version'
  has out "^ibccsweep $(dpkg-deb --field /run/package/*.deb Version)$"
}

test_the_mpi_program_is_built_where_it_is_installed() {
  install_it
  rm /run/prefix/bin/ibccsweep-mpi
  chown -R bench /run/prefix
  printf '%s\n' 'fabric: {kind: hardware}' 'hosts: [h1, h2]' 'traffic: mpi' 'launcher: {kind: mpirun}' >/run/bench/site.yaml
  printf '%s\n' 'site: site.yaml' 'workloads: [{name: w, pattern: incast}]' >/run/bench/c.yaml
  cp two-switch.topo /run/bench
  # An mpirun that starts one rank here, so that the hosts need no sshd.
  # shellcheck disable=SC2016
  printf '#!/bin/bash\nexec "${@: -2}"\n' >/run/prefix/bin/mpirun
  chmod +x /run/prefix/bin/mpirun
  exits 2 as_stranger /run/prefix 'ibccsweep emulate two-switch.topo -- ibccsweep run c.yaml -o r --yes'
  has err 'ibccsweep-mpi.*run ibccsweep-build-mpi'
  rm /run/prefix/bin/mpirun

  exits 0 as_stranger /run/prefix 'ibccsweep-build-mpi && ibccsweep-build-mpi -o other mpicxx && ./other --version'
  has out '^Built /run/prefix/bin/ibccsweep-mpi'
  exits 0 as_stranger /run/prefix 'mpirun --oversubscribe -n 2 --mca btl self,vader \
    ibccsweep-mpi --flows "name=a from=h1 to=h2" --duration 100ms --warmup 100ms'
  mv out report
  exits 0 ibccsweep parse flows report
  has out 'a_gbps'
}

test_building_the_mpi_program_says_what_is_wrong() {
  install_it
  exits 2 as_stranger /run/prefix ibccsweep-build-mpi
  has err 'cannot write to /run/prefix/bin; .* -o FILE'
  exits 2 ibccsweep-build-mpi -o mpi no-such-mpicc
  has err 'cannot find no-such-mpicc; load the module'
  exits 1 ibccsweep-build-mpi -o mpi cc
  has err 'cc failed; it must be the compiler wrapper'
  exits 2 ibccsweep-build-mpi -o .
  has err 'is a directory'
  exits 2 ibccsweep-build-mpi -o
  has err 'needs a file name'
}

test_a_program_that_needs_more_than_the_packages_promise_is_refused() {
  exits 1 "$PROJECT/scripts/check-portable" /run/build/bin/ibccsweep
  has err 'needs the symbol version GLIBC_2.34'
  has err 'needs the library libyaml-cpp'
  lacks err 'GLIBC_2\.(2\.5|17|28)$|libc\.so|libibumad'
}

test_missing_tools_are_named_for_the_distribution() {
  cmake --install /run/build --prefix /run/prefix --component main >/dev/null
  printf 'ID="rocky"\nID_LIKE="rhel centos fedora"\n' >os-release
  mount --bind os-release /etc/os-release
  local program
  for program in $(type -ap opensm | grep ^/usr/); do mount --bind /dev/null "$program"; done
  exits 2 as_stranger /run/prefix 'ibccsweep init netpipe && ibccsweep run campaign.yaml -o results'
  has err 'cannot find opensm; .*dnf install opensm'
  mount -t tmpfs none /usr/lib/*/umad2sim
  exits 2 ibccsweep emulate two-switch.topo -- true
  has err 'cannot find .*libumad2sim.so.*dnf install ibsim'
  mount --bind /dev/null "$(command -v ibsim)"
  exits 2 ibccsweep emulate two-switch.topo -- true
  has err 'cannot find ibsim, .*dnf install ibsim'
}

test_the_manual_has_every_command_and_flag() {
  local page command flag
  install_it
  for page in ibccsweep-campaign ibccsweep-site ibccsweep-results ibccsweep; do
    MANWIDTH=1000 exits 0 man --warnings --manpath /run/prefix/share/man $page
    is_empty err
    has out "^ +$page - "
    lacks out '\.md\b|\|---'
  done
  for command in $(ibccsweep internal complete '' | cut -f1); do
    has out "^ +$command "
    has <(ibccsweep "$command" --help) "^  ibccsweep $command "
    for flag in $(ibccsweep internal complete "$command" - | cut -f1); do has out "$flag\b"; done
  done
}

# tab LINE: what bash offers at its end.
tab() {
  read -ra COMP_WORDS <<<"${1//=/ = }."
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  COMP_WORDS[-1]=${COMP_WORDS[-1]%.}
  _ibccsweep
  echo "${COMPREPLY[*]}"
}

test_bash_completion() {
  install_it
  # shellcheck disable=SC1091
  source /run/prefix/share/bash-completion/completions/ibccsweep
  equal "$(tab 'ibccsweep re')" 'reparse restore report'
  equal "$(tab 'ibccsweep -q run c.yaml --f')" '--fail-fast --from --for'
  equal "$(tab 'ibccsweep export r --format j')" 'json junit jedule'
  equal "$(tab 'ibccsweep export r --format=ju')" junit
  equal "$(tab 'ibccsweep init --output=here inc')" incast
  equal "$(tab 'ibccsweep init -o here inc')" incast
  equal "[$(tab 'ibccsweep parse osu ')]" '[]'
}

test_zsh_completion() {
  install_it
  cat >type.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath+=/run/prefix/share/zsh/site-functions; autoload compinit; compinit -uD; ibccsweep() { [[ $1 == internal ]] && command ibccsweep "$@" || echo "$@" >>typed }'
zpty -w shell $'ibccsweep exp\ttwo-switch.to\t--for\tjed\t'
zpty -w shell $'ibccsweep export --format=ju\t'
zpty -w shell exit
while zpty -r shell line; do :; done
END
  TERM=dumb zsh -f type.zsh
  equal "$(cat typed)" $'export two-switch.topo --format jedule\nexport --format=junit'
}
