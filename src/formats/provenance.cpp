#include "formats/provenance.hpp"

#include <set>

#include "support/hash.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kRemark = "# ibccsweep ";

}  // namespace

Provenance Provenance::in(std::string_view config) {
  static const Pattern remark(R"(^# ibccsweep (results|numbers|base|file (.+?)): (.+)$)");
  Provenance found;
  for (const auto line : split(config, '\n')) {
    const auto parts = remark.search(trim(line));
    if (!parts) continue;
    const std::string value(parts->at(3));
    if (parts->at(1) == "results") found.results = value;
    if (parts->at(1) == "numbers") found.numbers = value;
    if (parts->at(1) == "base") found.base = value;
    if (!parts->at(2).empty()) found.files[std::string(parts->at(2))] = value;
  }
  return found;
}

std::string Provenance::added_to(std::string_view config) const {
  static const Pattern earlier(R"((?m)^# ibccsweep (results|numbers|base|file .+?): .*\n?)");
  std::string text = earlier.replace(std::string(config), "");
  const auto add = [&](std::string_view name, const std::string& value) {
    // OpenSM would take the rest of a longer line for an option.
    if (!value.empty()) {
      text +=
          fmt::format("{}{}: {}", kRemark, name, printable(value)).substr(0, kMaxConfigLine) + '\n';
    }
  };
  add("results", results);
  add("numbers", numbers);
  add("base", base);
  for (const auto& [target, name] : files) add("file " + printable(target), name);
  return text;
}

bool is_about_cc(std::string_view key) {
  return is_cc_option(key) || contains(nvidia::kCcOptions, key);
}

std::string digest_of_base(const ConfigFile& config) {
  std::set<std::string> lines;
  for (const auto& [key, value] : config.options()) {
    if (!is_about_cc(key) && !is_secret_option(key)) lines.insert(fmt::format("{} {}", key, value));
  }
  return digest(join(lines, "\n"));
}

}  // namespace ibccsweep
