#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace ibccsweep {

/// An RE2 regular expression: linear time, whatever the pattern or the text.
class Pattern {
 public:
  using Groups = std::vector<std::string_view>;

  /// Throws InputError for bad syntax.
  explicit Pattern(const std::string& source);

  [[nodiscard]] int group_count() const;

  /// The groups of the first match, from 0 for the whole match.
  [[nodiscard]] std::optional<Groups> search(std::string_view text) const;
  /// Returns the groups of the last match that starts in [`first`, `end`) and fills group 1. Each
  /// search takes linear time, but very many of them may each look far ahead. So this function
  /// throws Interrupted on a signal, and Error after 3 s of processor time plus 1 s for each MiB.
  [[nodiscard]] std::optional<Groups> search_last(std::string_view text, std::size_t first = 0,
                                                  std::size_t end = std::string_view::npos) const;
  /// `rewrite` may name groups as `\1`.
  [[nodiscard]] std::string replace(std::string text, const std::string& rewrite) const;

 private:
  [[nodiscard]] std::optional<Groups> search_from(std::string_view text, std::size_t start) const;

  std::shared_ptr<const re2::RE2> compiled_;
};

bool is_utf8(std::string_view text);

}  // namespace ibccsweep
