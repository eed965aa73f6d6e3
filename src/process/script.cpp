#include "process/script.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ibccsweep::script {
namespace {

// `module` is a shell function, which a shell that is not a login shell may not have.
constexpr std::string_view kLoadModules = R"bash(
for init in /etc/profile.d/{modules,lmod,z00_lmod}.sh "$MODULESHOME/init/bash"; do
  type module &>/dev/null || { [[ -r $init ]] && . "$init"; }
done
type module &>/dev/null || { echo "there is no module command on $HOSTNAME" >&2; exit 127; }
declare -A before
for name in $(compgen -e); do before[$name]=${!name}; done
module load "${modules[@]}" >&2 </dev/null ||
  { echo "cannot load ${modules[*]} on $HOSTNAME" >&2; exit 1; }
for name in $(compgen -e); do
  [[ ${before[$name]} == "${!name}" ]] || loaded+=(-x "$name")
done
)bash";

// The command's processes are known by a mark in their environment, or by their session if it is
// ours. The first rank to fail writes its status to a pipe, which otherwise just ends.
constexpr std::string_view kTether = R"bash(
mark=IBCCSWEEP_TETHER_$$_$RANDOM=1
watch() {
  trap '' PIPE
  while IFS= read -r -t "$silence" line; do ((listens)) && echo "$line"; done
  kill -TERM $$
}
stop() {
  trap '' TERM HUP INT PIPE
  exec 2>/dev/null
  kill -KILL $watcher
  for ((round = 0; round < 100; round++)); do
    all=(/proc/[0-9]*)
    left=$(
      jobs -pr
      { grep -lszxF "$mark" "${all[@]/%//environ}"
        grep -lsE "\) [^ZX] [0-9]+ [0-9]+ $$ " "${all[@]/%//stat}"
      } | cut -d/ -f3 | grep -vx -e $$ -e "$watcher")
    [[ $left ]] || break
    ((round == 0)) && kill -TERM $(sort -u <<<"$left")
    ((round >= 50)) && kill -KILL $left
    sleep 0.05
  done
}
start() {
  export "$mark"
  ((listens)) || exec 8</dev/null
  ((${#ranks[@]})) || exec "$@" <&8 8<&-
  exec 9>&1
  read -r status < <(
    for rank in "${ranks[@]}"; do
      { IBCCSWEEP_RANK=$rank "$@" <&8 >&9 8<&- 9>&- || echo $?; } &
    done
    wait)
  exit "${status:-0}"
}
trap stop EXIT
trap 'exit 143' TERM HUP INT
exec 8< <(watch 2>/dev/null)
watcher=$!
start "$@" &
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
  return fmt::format("modules=({}){}", quote_all(modules), kLoadModules);
}

std::string tether(const Tether& how) {
  std::string ranks;
  for (const std::size_t rank : how.ranks) ranks += fmt::format(" {}", rank);
  return fmt::format("silence={} listens={:d} ranks=({}){}", std::ceil(how.silence.count()),
                     how.listens, ranks, kTether);
}

}  // namespace ibccsweep::script
