#!/usr/bin/env bash
# The packages, in a root of scripts/test-platforms that has no compiler, and with no network.
# The tarball is unpacked, and the other two are in /packages.
export machine=in-cluster

# first_campaign COMMAND...: the README's commands, with COMMAND for ibccsweep.
first_campaign() {
  mkdir first && cd first || return
  exits 0 "$@" init
  exits 0 "$@" run campaign.yaml -o results
  has out '13 ok'
  exits 0 "$@" best results --conf tuned.conf
  has tuned.conf '^congestion_control TRUE'
}

test_the_tarball_runs_from_anywhere_as_any_user() {
  equal "[$(type -p cc gcc g++ clang || true)]" '[]'
  cp -r /run/build 'some place'
  ln -s "$PWD/some place/bin/ibccsweep" link
  umask 0
  (first_campaign setpriv --reuid bench --regid bench --clear-groups env -i "$PWD/link")
  rm -r 'some place'
}

test_the_tarball_rehearses_on_the_opensm_of_this_release() {
  exits 0 ibccsweep run "$PROJECT/experiments/quickstart.yaml" -o screened
  exits 0 ibccsweep run "$PROJECT/experiments/quickstart.yaml" -o r --site emulated.yaml --from screened --top 3
  equal "$(sql 'select distinct status, fabric, verified from trials')" 'ok|emulated|1'
}

test_the_traffic_programs_start() {
  local program
  for program in ibccsweep-verbs ibccsweep-perftest; do
    exits 0 $program --version
    has out "^$program [0-9]"
  done
}

test_the_deb_installs() {
  exits 0 dpkg --install /packages/*.deb
  cmp /usr/bin/ibccsweep /run/build/bin/ibccsweep
  (first_campaign /usr/bin/ibccsweep)
  exits 0 dpkg --purge ibccsweep
}

test_the_rpm_installs_into_an_empty_root() {
  exits 0 rpm --query --package --requires /packages/*.rpm
  has out '^libibumad\.so\.3\(\)'
  has out '^libc\.so'
  equal "[$(grep -vE '^(rpmlib\(|rtld\(|ld-linux|lib(c|m|dl|pthread|rt|ibmad|ibumad|ibverbs)\.so|bash$|/bin/sh$)' out)]" '[]'
  # An empty root has none of those.
  exits 0 rpm --install --nodeps --root "$PWD/root" /packages/*.rpm
  exits 0 rpm --verify --nodeps --root "$PWD/root" ibccsweep
  has root/usr/share/doc/ibccsweep/licences/libre2 'Redistribution'
  (first_campaign "$PWD/root/usr/bin/ibccsweep")
  rm -r root
}
