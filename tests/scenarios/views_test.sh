#!/usr/bin/env bash
# The terminal views on unusual results.

# scores BASELINE POINTS: each trial's score is that number, with the trial's own as its last digit.
scores() {
  campaign model.yaml 'sweep: {threshold: [1, 2]}' 'repeats: 3' 'objective: {maximize: w_v}' \
    "workloads: [{name: w, metrics: {v: 'v=(\S+)'}, command: [sh, $PWD/score.sh, '{{point}}', '{{trial}}']}]"
  cat >score.sh <<END
case \$1 in [0-9]) echo "v=$2\$2e308" ;; *) echo "v=$1\$2e308" ;; esac
END
}

test_scores_near_the_largest_number_have_a_winner() {
  scores 1.0 1.6
  exits 0 run
  exits 0 ibccsweep best r
  has out '^Point [01] beats CC off by [56]\.[0-9]*e\+307'
  has out '^  may be as good +point [01] '
  local view
  for view in 'best r --json' 'list r --top 2' 'status r' 'compare r r' 'report r'; do
    # shellcheck disable=SC2086 # a command and its arguments
    exits 0 ibccsweep $view
    lacks out '\b(nan|inf)\b'
  done
}

test_scores_too_far_apart_are_refused_in_words() {
  scores -1.6 1.6
  exits 0 run
  exits 2 ibccsweep best r
  has err 'too far apart to subtract; divide the objective'
}

views_of_a_read_only_release() {
  mkdir r
  mount --bind "$PROJECT/tests/releases/1.0.0/results" r
  mount -o remount,bind,ro r
  exits 1 touch r/new
  exits 0 ibccsweep status r
  has out '6 of 6 trials done: 6 ok'
  exits 0 ibccsweep list r --top 1
  equal "$(head -n 2 out | tr -s ' ')" "$(ibccsweep list r --where 1 --top 1 | head -n 2 | tr -s ' ')"
  ibccsweep best r --snippet | diff "$PROJECT/tests/releases/1.0.0/snippet.conf" -
}

test_a_read_only_folder_opens() {
  unshare --map-root-user --mount true || skip 'mount namespaces are not allowed here'
  unshare --map-root-user --mount bash -euo pipefail -c "
    source '$PROJECT/tests/scenarios/helpers.sh'; source '${BASH_SOURCE[0]}'; views_of_a_read_only_release"
}
