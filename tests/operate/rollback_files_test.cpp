#include "operate/site/rollback_files.hpp"

#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

using OptionValues = std::map<std::string, std::string>;

OptionValues pick_options(const Strings& keys) {
  OptionValues options;
  for (const std::string& key : keys) {
    if (pick(0, 1) == 1) options[key] = std::to_string(pick(1, 3));
  }
  return options;
}

std::string text_of(const OptionValues& options) {
  std::string text = "# a comment\n";
  for (const auto& [key, value] : options) text += fmt::format("{} {}\n", key, value);
  return text;
}

/// Those of `first` win.
OptionValues merged(OptionValues first, OptionValues second) {
  first.merge(second);
  return first;
}

TEST(Rollback, UndoesTheDeployAndKeepsLaterEdits) {
  const Strings of_cc{"cc_sw_cong_setting_threshold", "cc_sw_cong_setting_marking_rate"};
  const Strings others{"sm_priority", "log_max_size", "sweep_interval"};
  for_all(200, [&] {
    const OptionValues original = merged(pick_options(of_cc), pick_options(others));
    const OptionValues deployed = merged(pick_options(of_cc), original);
    const OptionValues edits = pick_options(others);
    const auto file_of = [](const OptionValues& options) {
      return ConfigFile(make_source("config", text_of(options)));
    };
    const std::string result =
        without_deploy(file_of(merged(pick_options(of_cc), merged(edits, deployed))),
                       file_of(original), file_of(deployed));

    OptionValues found;
    for (const auto& [key, value] : ConfigFile(make_source("result", result)).options()) {
      found[key] = value;
    }
    RC_ASSERT(found == merged(edits, original));
    RC_ASSERT(result.starts_with("# a comment\n"));
  });
}

}  // namespace
}  // namespace ibccsweep
