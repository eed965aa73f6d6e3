#!/usr/bin/env bash
# Files as people write them give the same results as tidy ones.

# Writes the directory `tidy`, with every kind of file that a run reads.
tidy_study() {
  mkdir tidy
  cp two-switch.topo two-switch.lfts tidy
  printf '# Größe\nsm_priority 5\ncongestion_control TRUE\ncc_sw_cong_setting_packet_size 3\n' >tidy/base.conf
  printf '0:0 0:4\n0:9 1:90\n' >tidy/table
  printf '# OSU MPI Bandwidth Test v5.6.3\n# Size      Bandwidth (MB/s)\n1024 1250.50\n' >tidy/osu.log
  cat >tidy/site.yaml <<'END'
fabric:
  kind: model
  topology: two-switch.topo
  routes: two-switch.lfts
  simulate: 2.5ms
subnet_manager:
  base_config: base.conf
END
  cat >tidy/c.yaml <<'END'
name: Données
site: site.yaml
settings:
  cct: {name: mine, file: table}
sweep:
  threshold: [9, 15]
  var_share: [0.5]
workloads:
  - name: hot
    flows:
      in:
        from: [h1, h2]
        to: h5
  - name: osu
    command: [cat, "{{campaign_dir}}/osu.log"]
    parser: osu
objective:
  maximize: in_gbps * var_share + osu_gbps
END
  outcome tidy >wanted
  has wanted ',10.004,'
}

outcome() {
  ibccsweep -q run "$1/c.yaml" -o "$1/r"
  ibccsweep export "$1/r" | cut -d, -f1-7,9-
  ibccsweep best "$1/r" --snippet | grep -v ' 0$'
}

# same_with SED_SCRIPT [FILES]
same_with() {
  rm -rf other && cp -r tidy other && rm -r other/r
  # shellcheck disable=SC2086
  (cd other && sed -Ei "$1" ${2:-*})
  if diff -rq -x r tidy other >/dev/null; then fail "$1 changes nothing"; fi
  outcome other | diff wanted -
}

test_line_ends_marks_and_blanks() {
  tidy_study
  same_with 's/$/\r/'
  same_with '1s/^/\xef\xbb\xbf/'
  same_with 's/$/ \t/'
  same_with 's/([^ ]) +/\1\t/g' '*.yaml base.conf table'
  same_with 's/ /\t/g' osu.log
  same_with 's/\t/ /g' two-switch.topo
  same_with ':a; s/^(\t*)  /\1\t/; ta' '*.yaml'
}

test_other_spellings() {
  tidy_study
  same_with 's/\[9, 15\]/["9", 0xF]/' c.yaml
  same_with 's/^( *)([a-z_]+):/\1\U\2:/; s/: (model|osu|2.5ms)$/: \U\1/' '*.yaml'
  same_with 's/^([a-z_]+) (.*)/\t\1 "\2" # why/' base.conf
  same_with 's/threshold/cc_sw_cong_setting_threshold/; s/cct:/cc_cct:/' c.yaml
  same_with '1i x-sender: &first {from: [h1, h2]}
s/from: \[h1, h2\]$/<<: *first/' c.yaml
}

test_any_locale() {
  local locale
  tidy_study
  mkdir locales
  for locale in de_DE tr_TR; do
    localedef -i $locale -f UTF-8 locales/$locale.UTF-8
    export LOCPATH=$PWD/locales LC_ALL=$locale.UTF-8
    equal "$(env printf %.1f 1)" '1,0'
    same_with 's/^site:/SITE:/' c.yaml
  done
  LC_ALL=no_SUCH.locale same_with '1i # in a locale that is not installed' c.yaml 2>/dev/null
}

test_what_is_ambiguous_or_too_large_is_named() {
  local text cause
  while IFS='|' read -r text cause; do
    printf '%b\n' "$text" >c.yaml
    exits 2 ibccsweep plan c.yaml
    has err "^c.yaml:.*$cause"
  done <<'END'
sweep: {threshold: [010]}|threshold 010 is ambiguous
settings:\n  var_share: 1,5|var_share 1,5 is ambiguous
workloads: [{name: w, command: [a], timeout: 30}]|timeout 30 has no unit
sweep:\n\tthreshold: 16|2:13: threshold 16
sweep:\n  threshold: 1\n\tccti_min: 1|indented with a tab, and others with spaces
version:\xc2\xa01\nname: a|line 1 has a no-break space
workloads: [{name: w, hosts: h[1-2]}]|h.1-2. needs quotes
name: caf\xe9|not UTF-8
\xff\xfen\0a\0|UTF-16
END
  printf '# OSU MPI Bandwidth Test\n# Size Bandwidth (MB/s)\n1 1,5\n' >osu.log
  exits 1 ibccsweep parse osu osu.log
  has err '1,5 is ambiguous'
  echo '{results: {MsgSize: 2, t_avg: 2,42, t_min: 1}}' >perftest.json
  exits 1 ibccsweep parse perftest perftest.json
  has err '2,42 is ambiguous'
  head -c 70M /dev/zero | tr '\0' '#' >c.yaml
  exits 2 ibccsweep plan c.yaml
  has err 'larger than the limit of 64 MiB'
}
