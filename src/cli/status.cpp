#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "report/terminal/views.hpp"
#include "support/signals.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

void follow(const Path& directory) {
  const bool redraws = can_redraw(Stream::out);
  std::string shown;
  for (;;) {
    const auto start = Clock::now();
    const RunStatus view(directory);
    // Lines stop one column short of the window, because a wrapped line would spoil the redraw.
    const std::string text = to_text(view, window_width().value_or(std::string::npos) - 1);
    if (text != shown) {
      const auto lines = std::ranges::count(shown, '\n');
      if (lines > 0) print(redraws ? fmt::format("\x1b[{}A\x1b[J", lines) : "\n");
      print(shown = text);
    }
    if (view.state != RunState::running) return;
    // A large index is slow to read, so we pause in proportion and leave the processor to the run.
    pause_for(std::max<Seconds>(Seconds(0.5), 10 * (Clock::now() - start)));
  }
}

int show_status(const Invocation& invocation) {
  const Path directory = invocation.at("DIR");
  if (invocation.has("--json")) {
    print(to_json(RunStatus(directory)));
  } else if (invocation.has("--once")) {
    print(to_text(RunStatus(directory), window_width().value_or(std::string::npos)));
  } else {
    follow(directory);
  }
  return 0;
}

}  // namespace

Subcommand status_command() {
  return {"status",
          "Follow a running campaign until it ends",
          "status results",
          {results_argument(),
           {"--once", "Say how it stands now, and do not follow it"},
           {"--json", "The same as JSON"}},
          show_status};
}

}  // namespace ibccsweep
