#include "report/table.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {

std::string to_text(const RunStatus& view, std::size_t width) {
  std::string state(kRunStates[view.state]);
  if (view.left) state += ", about " + format_duration(*view.left) + " left";
  if (!view.writer.empty()) state += " (" + view.writer + ')';
  if (view.state == RunState::stopped || view.state == RunState::killed) {
    state += "; run it again to go on";
  }
  std::vector<std::pair<std::string, std::string>> pairs{{"state", state}, {"trials", view.tally}};
  if (!view.last.empty()) pairs.emplace_back("last", view.last);
  if (!view.leader.empty()) pairs.emplace_back("leader", view.leader);
  const std::string whole =
      fmt::format("{}{}{}{}\n{}", printable(view.name), view.simulated ? " (simulated)" : "",
                  view.lacks_verification ? " (not verified)" : "",
                  view.stand_in ? " (stand-in for NVIDIA's OpenSM)" : "", to_text(pairs));
  std::string text;
  for (const auto line : words(whole, "\n")) text += shortened(std::string(line), width) + '\n';
  return text;
}

}  // namespace ibccsweep
