#!/usr/bin/env bash
# Studies that were made with LLNL's script.

study() {
  printf '%s\n' 'sweep: {cct: [simula-llnl, {name: own, entries: "0:0,0:5"}], ccti_timer: [2, 4], threshold: [1, 12]}' >study.yaml
  exits 0 ibccsweep generate study.yaml -o study
  cat >results.csv <<'CSV'
conf_file,Victim (Gb/s),latency_us,Remarks
conf/opensm_cc0.conf,1.5,1234.5,"first, of all"
conf/opensm_cc7.conf,12.25,3,
conf/opensm_cc7.conf,12.75,4,again
conf/opensm_cc2.conf,n/a,,hung
cc-off,2,9,
CSV
}

test_a_study_gets_the_same_views() {
  study
  exits 0 ibccsweep import study/index --results results.csv -o r
  has err 'no row for 5 of the 8 configs'
  has err 'the score is victim_gbps, and higher is better'
  exits 0 ibccsweep export r
  equal "$(cat out)" 'trial,point,baseline,repeat,status,fabric,verified,started,cct,ccti_timer,threshold,victim_gbps,latency_us,score,reason
1,0,,1,ok,hardware,false,,simula-llnl,2,1,1.5,1234.5,1.5,
2,7,,1,ok,hardware,false,,table2,4,12,12.25,3,12.25,
3,7,,2,ok,hardware,false,,table2,4,12,12.75,4,12.75,
4,2,,1,failed,hardware,false,,simula-llnl,4,1,,,,its row has no numbers
5,,cc-off,1,ok,hardware,false,,,,,2,9,2,'
  equal "$(sql 'select count(*) from results')" 5
  has <(ibccsweep show r 7) 'conf/opensm_cc7.conf'
  browser says r 'Recommended: point 7' '+525.0%' 'Imported from an earlier study'
  exits 2 ibccsweep best r --snippet
  has err "deploy the study's own file"
  campaign model.yaml "$(job true)"
  exits 2 run
  exits 2 ibccsweep import study/index -o r
  exits 0 ibccsweep import study/index --results results.csv -o quickest --minimize latency_us
  has <(ibccsweep best quickest) 'score +3.5'
  exits 0 ibccsweep import study/index -o bare
  equal "$(ibccsweep export bare | grep -c 'imported without results')" 8
}

test_a_sheet_reads_the_same_however_it_was_saved() {
  study
  exits 0 ibccsweep import study/index --results results.csv -o r
  printf '\xef\xbb\xbf' >german.csv
  printf '%s\r\n' 'sep=;' $'Messreihe M\xc3\xa4rz;;;' ';;;' ' Conf File ;VICTIM [Gbit/s];Latency (us);' \
    'C:\study\OpenSM_cc0.conf;1,5;1.234,5;"zwei' 'Zeilen; ""so"""' 'opensm_cc7.conf;"12,25";3' ';;;' 'opensm_cc7.conf;1,275E+01;4;' \
    'opensm_cc2.conf;#NV;-;' 'CC-off;2;9;' 'Total;28,5;;' 'Quelle: Labor' >>german.csv
  tr ';' '\t' <german.csv >tabs.csv
  sed -i 's/$/ \r/' study/index
  local name
  for name in german tabs; do
    exits 0 ibccsweep import study/index --results $name.csv -o $name
    equal "$(ibccsweep export $name)" "$(ibccsweep export r)"
  done
}

test_a_column_with_units_in_its_cells_is_not_dropped_in_silence() {
  study
  printf '%s\n' conf_file,rate,time 'opensm_cc0.conf,12 Gb/s,3' >units.csv
  exits 0 ibccsweep import study/index --results units.csv -o r
  has err 'units.csv:2: rate is left out, since "12 Gb/s" is not a plain number'
}

test_what_is_unclear_is_refused_by_line() {
  study
  refuses() {
    printf '%s\n' "${@:2}" >bad.csv
    exits 2 ibccsweep import study/index --results bad.csv -o r
    has err "$1"
    absent r
  }
  refuses 'bad.csv:2: x "1.234" is ambiguous' 'conf_file;x' 'opensm_cc0.conf;1.234'
  exits 0 ibccsweep import study/index --results bad.csv -o told --decimal comma
  has <(ibccsweep export told) ',1234,1234,$'
  refuses 'bad.csv:3: x "2.5" does not go with the decimal comma' 'conf_file;x' 'opensm_cc0.conf;1,5' 'opensm_cc1.conf;2.5'
  refuses 'bad.csv:2: .*a decimal comma needs quotes' 'conf_file,x' 'opensm_cc0.conf,1,5'
  refuses 'bad.csv:3: x "1O" is not a number' 'conf_file,x' 'opensm_cc0.conf,1' 'opensm_cc1.conf,1O'
  refuses 'bad.csv:2: the index has no config "opensm_cc8.conf"' 'conf_file,x' 'opensm_cc8.conf,1'
  refuses 'bad.csv:2: a quote opens' 'conf_file,x' 'opensm_cc0.conf,"1' 'opensm_cc1.conf,1'
  refuses 'no row has the heading conf_file' 'file,x' 'opensm_cc0.conf,1'
  head -n 14 study/index >cut-off
  exits 2 ibccsweep import cut-off -o r
  has err 'cut-off:12: this entry lacks'
}
