#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/choices.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/source_file.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// A YAML value that knows its key and its place, so that every complaint can point at it.
/// Keys are in lower case; anchors and `<<` are resolved. Each accessor throws InputError if the
/// value is not of the kind asked for.
class Yaml {
 public:
  static constexpr std::size_t kMaxDepth = 32;
  static constexpr std::size_t kMaxValues = 1'000'000;  ///< with aliases expanded

  /// Refuses duplicate keys, several documents, and input beyond the limits above.
  static Yaml parse(const Source& source);

  /// The key that it, or the list that holds it, stands under.
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const Location& where() const { return where_; }
  /// Throws an InputError that points at this value.
  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError(where_, fmt::format(format, std::forward<Args>(args)...));
  }
  /// Throws an InputError that points at this value's key.
  template <typename... Args>
  [[noreturn]] void fail_at_key(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError(key_where_, fmt::format(format, std::forward<Args>(args)...));
  }
  /// Runs `read`, and points any InputError from it at this value.
  template <typename Read>
  auto check(const Read& read) const {  // NOLINT(*-use-nodiscard): `read` may return nothing
    return located(where_, read);
  }

  /// The same, pointing at its key.
  template <typename Read>
  auto check_key(const Read& read) const {  // NOLINT(*-use-nodiscard)
    return located(key_where_, read);
  }

  [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }
  [[nodiscard]] bool is_scalar() const { return kind_ == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind_ == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind_ == Kind::map; }
  [[nodiscard]] bool is_quoted() const { return quoted_; }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::uint64_t integer(std::uint64_t min, std::uint64_t max) const;
  [[nodiscard]] unsigned small_integer(unsigned min, unsigned max) const {
    return static_cast<unsigned>(integer(min, max));
  }
  /// Refuses a duration that is not greater than zero.
  [[nodiscard]] Seconds duration() const;
  /// A relative path starts at the directory of the file that names it.
  [[nodiscard]] Path path() const;
  [[nodiscard]] Source source() const;
  /// Matches `[a-z][a-z0-9_]*`.
  [[nodiscard]] std::string name() const;
  template <typename Enum, std::size_t N>
  [[nodiscard]] Enum choice(const Choices<Enum, N>& choices) const {
    return check([&] { return choices.parse(key_, text()); });
  }

  /// A list's items. Any other value counts as a list of one.
  [[nodiscard]] std::vector<Yaml> items() const;
  [[nodiscard]] Strings texts() const;
  /// A command: a list that is not empty, never one string.
  [[nodiscard]] std::vector<Yaml> arguments() const;

  /// A map's values, in the file's order. A key with nothing under it counts as an empty map.
  [[nodiscard]] const std::vector<Yaml>& entries() const;
  /// The key as typed, for maps whose keys are names of the user's own.
  [[nodiscard]] const std::string& typed_key() const { return typed_key_; }
  /// Refuses any key that is not among the blank-separated `keys`, and does not start with
  /// `free_prefix` if that is given.
  void allow(std::string_view keys, std::string_view free_prefix = {}) const;
  [[nodiscard]] std::optional<Yaml> find(std::string_view key) const;
  [[nodiscard]] Yaml at(std::string_view key) const;
  /// The value under `key`; if there is none, a null value, which counts as an empty map.
  [[nodiscard]] Yaml section(std::string_view key) const { return find(key).value_or(Yaml()); }

 private:
  friend class YamlBuilder;
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind_ = Kind::null;
  bool quoted_ = false;
  std::string text_;
  std::string key_;
  std::string typed_key_;
  Location where_;
  Location key_where_;
  std::vector<Yaml> children_;
};

/// Throws InputError unless `text` matches `[a-z][a-z0-9_]*`.
void check_name(std::string_view text);

}  // namespace ibccsweep
