#include "formats/provenance.hpp"

#include <set>

#include "formats/side_file.hpp"
#include "support/hash.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kRemark = "# ibccsweep ";

std::size_t start_of_cc_options(std::string_view config) {
  for (const std::string_view line : split(config, '\n')) {
    const auto parts = words(line);
    if (!parts.empty() && is_about_cc(parts.front())) return line.data() - config.data();
  }
  return config.size();
}

}  // namespace

Provenance Provenance::in(std::string_view config) {
  static const Pattern remark(R"(^# ibccsweep ([a-z]+)(?: (.+?))?: (.+)$)");
  Provenance found;
  bool has_start = false;
  for (const auto line : words(config, "\r\n")) {
    const auto parts = remark.search(trim(line));
    if (!parts) continue;
    const std::string_view name = parts->at(1);
    const std::string target(parts->at(2));
    const std::string value(parts->at(3));
    if (name == "start") has_start = true;
    if (name == "results") found.results = value;
    if (name == "numbers") found.numbers = value;
    if (name == "base") found.base = value;
    if (name == "file") found.files[target] = value;
    if (name == "judged") found.judged[target] = value;
    if (name == "replaces") found.replaced[target] = value;
    if (name == "options") found.options = value;
  }
  found.is_cut_off = has_start && found.options.size() < digest("").size();
  return found;
}

std::string Provenance::removed_from(std::string_view config) {
  static const Pattern remark(
      R"((?m)^# ibccsweep (start|results|numbers|base|options|(file|judged|replaces) .+?): .*\n?)");
  return remark.replace(std::string(config), "");
}

std::string Provenance::added_to(std::string_view config) const {
  std::string text = removed_from(config);
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  const std::string own_options = digest_of_options(ConfigFile(make_source("the config", text)));
  const std::string_view line_break = split(text, '\n').front().ends_with('\r') ? "\r\n" : "\n";
  const auto remark = [&](std::string_view name, std::string_view value) {
    // OpenSM would take the rest of a longer line for an option.
    return fmt::format("{}{}: {}", kRemark, printable(name), printable(value))
        .substr(0, kMaxConfigLine)
        .append(line_break);
  };
  text.insert(start_of_cc_options(text),
              remark("start", "if no more such comments follow, this file is cut off"));
  text += remark("results", results) + remark("numbers", numbers) + remark("base", base);
  for (const auto& [target, name] : files) text += remark("file " + target, name);
  for (const auto& [target, sum] : judged) text += remark("judged " + target, sum);
  for (const auto& [target, sum] : replaced) text += remark("replaces " + target, sum);
  return text + remark("options", own_options);
}

std::string digest_of_options(const ConfigFile& config) {
  return digest_of_meanings(config, [](const Option& option) {
    return is_secret_option(option.key) || names_rendered_file(option);
  });
}

std::string digest_of_meanings(const ConfigFile& config,
                               const std::function<bool(const Option&)>& is_left_out) {
  std::set<std::string> lines;
  for (const Option& option : config.options()) {
    if (is_left_out(option)) continue;
    lines.insert(fmt::format("{} {}", option.key, config.meaning_of(option.key).value_or("")));
  }
  return digest(join(lines, "\n"));
}

std::string digest_of_base(const ConfigFile& config) {
  std::set<std::string> lines;
  for (const auto& [key, value] : config.options()) {
    if (!is_about_cc(key) && !is_secret_option(key)) lines.insert(fmt::format("{} {}", key, value));
  }
  return digest(join(lines, "\n"));
}

}  // namespace ibccsweep
