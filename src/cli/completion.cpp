#include <algorithm>

#include "cli/subcommand.hpp"

namespace ibccsweep {
namespace {

/// The words that completion offers, each with its meaning.
using Offers = std::vector<std::pair<std::string, std::string>>;

/// The option or positional argument that the word after `before` would be the value of.
const Flag* flag_after(const Subcommand& subcommand, std::span<const std::string> before) {
  const Flag* awaited = nullptr;
  std::size_t position = 0;
  for (const std::string& word : before) {
    if (std::exchange(awaited, nullptr) != nullptr) continue;
    if (!word.starts_with('-')) ++position;
    for (const Flag& flag : subcommand.flags) {
      if (!flag.value.empty() && contains(split(flag.name, ','), word)) awaited = &flag;
    }
  }
  if (awaited != nullptr) return awaited;
  for (const Flag& flag : subcommand.flags) {
    if (!flag.is_positional()) continue;
    if (position-- == 0) return &flag;
  }
  return nullptr;
}

Offers offers_for(const Subcommands& subcommands, const Strings& words) {
  const auto before = std::span(words).first(words.size() - 1);
  const auto name =
      std::ranges::find_if(before, [](const auto& word) { return !word.starts_with('-'); });
  const bool wants_option = words.back().starts_with('-');
  Offers offers;
  if (name == before.end()) {
    if (wants_option) return {{"--help", "List the commands"}, {"--version", "Print the version"}};
    for (const Subcommand& each : subcommands) offers.emplace_back(each.name, each.summary);
    return offers;
  }
  const auto chosen = std::ranges::find(subcommands, *name, &Subcommand::name);
  if (chosen == subcommands.end() || contains(before, "--")) return offers;
  if (wants_option) {
    offers = {
        {"--help", "Explain this command"}, {"--quiet", kQuietHelp}, {"--verbose", kVerboseHelp}};
    for (const Flag& flag : chosen->flags) offers.emplace_back(flag.key(), flag.help);
  } else if (const Flag* flag = flag_after(*chosen, {name + 1, before.end()})) {
    for (const std::string& word : flag->offers) offers.emplace_back(word, "");
  }
  return offers;
}

}  // namespace

std::string complete(const Subcommands& subcommands, const Strings& words) {
  std::string text;
  for (const auto& [word, help] : offers_for(subcommands, words)) {
    if (word.starts_with(words.back())) {
      text += fmt::format("{}{}{}\n", word, help.empty() ? "" : "\t", help);
    }
  }
  return text;
}

}  // namespace ibccsweep
