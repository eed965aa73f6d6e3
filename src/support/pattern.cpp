#include "support/pattern.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

Seconds thread_time() {
  timespec used{};
  (void)::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

}  // namespace

Pattern::Pattern(const std::string& source)
    : compiled_(std::make_shared<const RE2>(source, RE2::Quiet)) {
  if (!compiled_->ok()) throw InputError("bad regular expression: {}", compiled_->error());
}

int Pattern::group_count() const { return compiled_->NumberOfCapturingGroups(); }

std::optional<Pattern::Groups> Pattern::search_from(std::string_view text,
                                                    std::size_t start) const {
  std::vector<re2::StringPiece> found(group_count() + 1);
  if (!compiled_->Match({text.data(), text.size()}, start, text.size(), RE2::UNANCHORED,
                        found.data(), group_count() + 1)) {
    return std::nullopt;
  }
  Groups groups;
  for (const auto& group : found) groups.emplace_back(group.data(), group.size());
  return groups;
}

std::optional<Pattern::Groups> Pattern::search(std::string_view text) const {
  return search_from(text, 0);
}

std::optional<Pattern::Groups> Pattern::search_last(std::string_view text, std::size_t first,
                                                    std::size_t end) const {
  const Seconds allowed(3 + (text.size() >> 20));
  const Seconds begun = thread_time();
  std::optional<Groups> last;
  for (std::size_t start = 0, matches = 1; start < text.size(); ++matches) {
    throw_if_interrupted();
    if (matches % 64 == 0 && thread_time() - begun > allowed) {
      throw Error(
          "its pattern takes over {}, because it matches very often and looks far ahead each time; "
          "start the pattern with some fixed text, or remove the .* from it",
          format_duration(allowed));
    }
    auto groups = search_from(text, start);
    if (!groups) break;
    const std::string_view whole = groups->front();
    const std::size_t place = whole.data() - text.data();
    if (place >= end) break;
    start = place + std::max<std::size_t>(whole.size(), 1);
    if (place >= first && !groups->at(1).empty()) last = std::move(groups);
  }
  return last;
}

std::string Pattern::replace(std::string text, const std::string& rewrite) const {
  RE2::GlobalReplace(&text, *compiled_, rewrite);
  return text;
}

bool is_utf8(std::string_view text) {
  static const Pattern characters("(?s)^.*$");
  return characters.search(text).has_value();
}

}  // namespace ibccsweep
