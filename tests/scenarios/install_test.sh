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

test_the_manual_has_every_command_and_flag() {
  local page command flag
  install_it
  for page in ibccsweep-campaign ibccsweep-site ibccsweep-results ibccsweep; do
    MANWIDTH=1000 exits 0 man --warnings --manpath /run/prefix/share/man $page
    equal "$(cat err)" ''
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
  equal "$(tab 'ibccsweep parse osu ')" ''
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
