#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/options.hpp"
#include "support/error.hpp"
#include "support/secrets.hpp"
#include "support/source_file.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// One line of opensm.conf. The key of a per-SL option includes the SL:
/// `cc_ca_cong_setting_ccti_timer 3`.
struct Option {
  std::string key;
  std::string value;

  bool operator==(const Option&) const = default;
};

using Options = std::vector<Option>;

/// Whether two paths lead to one place, where there need be no file yet.
bool is_same_place(const std::filesystem::path& one, const std::filesystem::path& other);

/// An opensm.conf with its comments and layout, as the base for others.
class ConfigFile {
 public:
  struct Entry {
    std::string value;
    Location where;
  };

  ConfigFile() = default;
  /// Repairs what OpenSM would misread but is plainly meant, and lists that and any other fault in
  /// `warnings`. Throws InputError for an option that cannot be passed on whole.
  explicit ConfigFile(const Source& source);

  [[nodiscard]] const Strings& warnings() const { return warnings_; }
  /// Whether it has options, and none that OpenSM knows.
  [[nodiscard]] bool is_something_else() const;

  /// Which OpenSM it was written for, if its options tell.
  [[nodiscard]] std::optional<Dialect> dialect() const { return dialect_; }
  [[nodiscard]] std::optional<Entry> find(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> value_of(std::string_view key) const {
    const auto entry = find(key);
    return entry ? std::optional(entry->value) : std::nullopt;
  }
  /// 0 if the option is not set. Reads it as OpenSM does.
  [[nodiscard]] std::uint64_t key_value(std::string_view key) const;
  /// Every option that is set, in the file's order.
  [[nodiscard]] Options options() const;

  /// The files and directories that its options name by an absolute path.
  [[nodiscard]] Strings paths() const;
  /// Whether `path` is one of those, and so may be in use.
  [[nodiscard]] bool names(const std::filesystem::path& path) const;

  /// The file's text with `changes` made in place, and at the end for keys that it lacks.
  [[nodiscard]] std::string with(const Options& changes) const;

  /// The file without the lines that set these options.
  [[nodiscard]] ConfigFile without(const Strings& keys) const;

  /// Knows this file's keys.
  [[nodiscard]] Redactor redactor() const;
  /// The file with its keys commented out and blanked.
  [[nodiscard]] ConfigFile redacted() const;

 private:
  struct Line {
    std::string text;
    Option option;        ///< no key on a comment or blank line
    std::string comment;  ///< after the value, with the blanks before it
    Location where;
  };

  static Line split_line(std::string_view text);
  void add(Line line);
  void repair_length(Line& line);
  void repair_spelling(Line& line);
  void warn(const Location& where, std::string_view message);

  std::vector<Line> lines_;
  std::map<std::string, std::size_t, std::less<>> positions_;
  Strings warnings_;
  std::optional<Dialect> dialect_;
};

}  // namespace ibccsweep
