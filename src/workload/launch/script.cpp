#include "workload/launch/script.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ibccsweep::script {
namespace {

// The scripts' own variables start with `_`, or they could overwrite what a user has exported.

// `module` is a shell function, which a shell that is not a login shell may not have.
constexpr std::string_view kLoadModules = R"bash(
for _init in /etc/profile.d/{modules,lmod,z00_lmod}.sh "$MODULESHOME/init/bash"; do
  type module &>/dev/null || { [[ -r $_init ]] && . "$_init"; }
done
type module &>/dev/null || { echo "there is no module command on $HOSTNAME" >&2; exit 127; }
declare -A _before
for _name in $(compgen -e); do _before[$_name]=${!_name}; done
module load "${_modules[@]}" >&2 </dev/null ||
  { echo "cannot load ${_modules[*]} on $HOSTNAME" >&2; exit 1; }
for _name in $(compgen -e); do
  [[ ${_before[$_name]} == "${!_name}" ]] || _loaded+=(-x "$_name")
done
)bash";

// The command's processes are known by a mark in their environment, or by their session if it is
// ours. The first rank to fail writes its status to a pipe, which otherwise just ends.
// The clock says when SIGKILL is due, since rounds are slow on a busy host; the count of rounds
// matters only if the clock is set back.
constexpr std::string_view kWatchdog = R"bash(
_mark=IBCCSWEEP_TETHER_$$_$RANDOM=1
_watch() {
  trap '' PIPE
  while IFS= read -r -t "$_silence" _line || { _cause=$?; false; }; do
    ((_listens)) && echo "$_line" 2>/dev/null
  done
  ((_cause > 128)) && echo "$_complaint" >&2
  kill -TERM $$
}
_stop() {
  trap '' TERM HUP INT PIPE
  exec 2>/dev/null
  kill -KILL $_watcher
  SECONDS=0
  for ((_round = 0; _round < 100; _round++)); do
    _all=(/proc/[0-9]*)
    _left=$(
      jobs -pr
      { grep -lszxF "$_mark" "${_all[@]/%//environ}"
        grep -lsE "\) [^ZX] [0-9]+ [0-9]+ $$ " "${_all[@]/%//stat}"
      } | cut -d/ -f3 | grep -vx -e $$ -e "$_watcher")
    [[ $_left ]] || break
    ((_round == 0)) && kill -TERM $(sort -u <<<"$_left")
    ((SECONDS >= _patience || _round >= 60)) && kill -KILL $_left
    sleep 0.05
  done
}
_start() {
  export "$_mark"
  ((_listens)) || exec 8</dev/null
  ((${#_ranks[@]})) || exec "$@" <&8 8<&-
  exec 9>&1
  read -r _status < <(
    for _rank in "${_ranks[@]}"; do
      { IBCCSWEEP_RANK=$_rank "$@" <&8 >&9 8<&- 9>&- || echo $?; } &
    done
    wait)
  exit "${_status:-0}"
}
trap _stop EXIT
trap 'exit 143' TERM HUP INT
if ((_silence)); then exec 8< <(_watch); _watcher=$!; else exec 8<&0; fi
_start "$@" &
exec 8<&-
wait $! 2>/dev/null
exit
)bash";

}  // namespace

std::string quote(std::string_view text) { return '\'' + replace_all(text, "'", "'\\''") + '\''; }

std::string quote_all(const Strings& arguments) {
  Strings quoted;
  for (const std::string& argument : arguments) quoted.push_back(quote(argument));
  return join(quoted, " ");
}

std::string enter(const Path& directory, const EnvironmentChanges& environment) {
  std::string text;
  if (!directory.empty()) text = fmt::format("cd {} 2>/dev/null\n", quote(directory.native()));
  for (const auto& [name, value] : environment) {
    text += value ? fmt::format("export {}={}\n", name, quote(*value))
                  : fmt::format("unset {}\n", name);
  }
  return text;
}

std::string load(const Strings& modules) {
  if (modules.empty()) return "";
  return fmt::format("_modules=({}){}", quote_all(modules), kLoadModules);
}

std::string watchdog(const Watchdog& how) {
  std::string ranks;
  for (const std::size_t rank : how.ranks) ranks += fmt::format(" {}", rank);
  // SIGKILL follows after 3 s, or at once under mpirun (no heartbeat pipe), which may not wait.
  const int patience = how.silence ? 3 : 0;
  return fmt::format("_silence={} _listens={:d} _patience={} _ranks=({}) _complaint={}{}",
                     std::ceil(how.silence.value_or(Seconds(0)).count()), how.listens, patience,
                     ranks, quote(kNoHeartbeat), kWatchdog);
}

}  // namespace ibccsweep::script
