#include "formats/qos_policy.hpp"

#include "formats/side_file.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kHeading = "# ibccsweep: storage has a service level of its own.";
constexpr std::string_view kBlockEnd = "end-qos-ulps";

}  // namespace

std::optional<StorageRule> StorageRule::in(std::string_view policy) {
  static const Pattern rule(R"(^\s*any\s*,\s*target-port-guid\s+(0x[0-9a-fA-F]+)\s*:\s*(\d+))");
  const std::size_t start = policy.find(kHeading);
  if (start == std::string_view::npos) return std::nullopt;
  StorageRule found;
  for (const auto line : split(policy.substr(start, policy.find(kBlockEnd, start) - start), '\n')) {
    if (const auto match = rule.search(line)) {
      found.ports.push_back(Guid{to_unsigned(match->at(1), 16).value_or(0)});
      found.level = to_unsigned(match->at(2)).value_or(0) % 16;
    }
  }
  return found.ports.empty() ? std::nullopt : std::optional(found);
}

std::string StorageRule::added_to(std::string_view policy) const {
  // OpenSM drops a policy that has no default. One that the site names further down wins over this.
  std::string text = fmt::format("{}\nqos-ulps\n    default : 0\n", kHeading);
  for (const Guid port : ports) {
    // OpenSM's source-target-port-guid would match only a path that has storage at both ends.
    text +=
        fmt::format("    any, target-port-guid {0} : {1}\n    any, source-port-guid {0} : {1}\n",
                    format_guid(port), level);
  }
  return fmt::format("{}{}\n{}", text, kBlockEnd, policy);
}

std::optional<Path> qos_policy_of(const ConfigFile& config) {
  if (config.meaning_of("qos") != "TRUE") return std::nullopt;
  const auto path = config.find(kQosPolicyOption) ? file_named_by(config, kQosPolicyOption)
                                                  : "/etc/opensm/qos-policy.conf";
  // OpenSM's own default may be missing, and it then goes on without a policy.
  return path && path->filename() == "qos-policy.conf" && path->native().starts_with("/etc/") &&
                 !exists(*path)
             ? std::nullopt
             : path;
}

std::set<unsigned> levels_named_in(std::string_view policy) {
  static const Pattern level(R"(^\s*(?:sl|default|any|sdp|rds|iser|srp|ipoib)\b[^:]*:\s*(\w+))");
  std::set<unsigned> levels;
  for (const auto line : split(policy, '\n')) {
    if (const auto match = level.search(split(line, '#').front())) {
      levels.insert(
          static_cast<unsigned>(std::strtoul(std::string(match->at(1)).c_str(), nullptr, 0)));
    }
  }
  return levels;
}

}  // namespace ibccsweep
