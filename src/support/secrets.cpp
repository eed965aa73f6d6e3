#include "support/secrets.hpp"

#include <fmt/core.h>

#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep {

bool is_secret_option(std::string_view name) {
  // Queue and partition keys are public numbers, and `var_` starts a user's own variable.
  static const Pattern harmless("(^|_)[pq]_key$|^var_");
  const std::string plain = lower(name);
  return (plain.ends_with("_key") && !harmless.search(plain)) || plain.ends_with("key_mgr_seed");
}

bool mentions_secret(std::string_view line) {
  static const Pattern name(R"((?i)(_key|key_mgr_seed)\b)");
  return name.search(line).has_value();
}

void Redactor::learn(std::string_view key) {
  // Values such as the default 0x1 are no secret, and removing them everywhere would garble text.
  constexpr std::uint64_t kSmallestTelltale = 0x10000;
  const auto value = to_unsigned(key, lower(key).starts_with("0x") ? 16 : 10);
  if (!value || *value < kSmallestTelltale) return;
  known_.emplace_back(fmt::format(R"((?i)\b(?:(?:0x)?0*{0:x}|{0})\b)", *value));
}

std::string Redactor::operator()(std::string_view text) const {
  static const Pattern assignment(
      R"re((?i)(\w*(?:_key|key_mgr_seed))[ \t:="']+(0x[0-9a-f]+|[0-9][0-9a-f]*))re");
  std::string result;
  while (const auto found = assignment.search(text)) {
    const std::string_view number = found->at(2);
    const std::size_t start = number.data() - text.data();
    result.append(text.substr(0, start));
    result.append(is_secret_option(found->at(1)) ? kRedacted : number);
    text.remove_prefix(start + number.size());
  }
  result.append(text);
  for (const Pattern& key : known_) result = key.replace(std::move(result), std::string(kRedacted));
  return result;
}

}  // namespace ibccsweep
