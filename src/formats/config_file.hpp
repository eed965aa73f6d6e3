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

/// The change that makes OpenSM route the subnet and leave all CC settings as they are.
inline Option hands_off(const Dialect& dialect) {
  return {std::string(dialect.cc_switch), std::string(dialect.cc_untouched)};
}

/// Whether two paths lead to one place, where there need be no file yet.
bool is_same_place(const std::filesystem::path& one, const std::filesystem::path& other);

/// An opensm.conf. It means what OpenSM makes of it, and a change touches only its own lines.
class ConfigFile {
 public:
  /// The line that OpenSM goes by for one option.
  struct Entry {
    std::string value;    ///< as it is written
    std::string meaning;  ///< as in OptionReading
    Location where;
    bool is_misread = false;  ///< whether OpenSM takes it for something else than it seems to say
  };

  ConfigFile() = default;
  /// Throws InputError for an option that is too long for OpenSM to read whole.
  explicit ConfigFile(const Source& source);

  /// Empty if there is no file.
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] std::string bytes() const { return source_ ? source_->bytes() : ""; }

  /// One for each line that OpenSM ignores, overrides or reads otherwise than it seems to be meant.
  [[nodiscard]] const Strings& warnings() const { return warnings_; }
  /// Those of the warnings that are about a CC option which no sound line sets.
  [[nodiscard]] Strings cc_faults() const;
  /// Whether it has options, and none that OpenSM knows.
  [[nodiscard]] bool is_something_else() const;
  /// Which OpenSM it was written for. Null if its options do not tell.
  [[nodiscard]] const Dialect* dialect() const { return dialect_; }
  /// Whether an OpenSM of `dialect` turns CC on under this config.
  [[nodiscard]] bool has_cc_on(const Dialect& dialect) const {
    return meaning_of(dialect.cc_switch) == dialect.cc_on;
  }

  /// Returns nothing unless a line that OpenSM accepts sets the option.
  [[nodiscard]] std::optional<Entry> find(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> meaning_of(std::string_view key) const;
  [[nodiscard]] std::uint64_t number(std::string_view key, std::uint64_t otherwise = 0) const;
  /// Each option once, with its value as it is written, in the file's order.
  [[nodiscard]] Options options() const;
  /// The options that mean something else in `other`, or that only one of the two sets.
  [[nodiscard]] Strings options_unlike(const ConfigFile& other) const;

  /// The files and directories that its options name by an absolute path.
  [[nodiscard]] Strings paths() const;
  /// Whether `path` is one of those, and so may be in use.
  [[nodiscard]] bool names(const std::filesystem::path& path) const;

  /// The file's bytes with `changes`. Each replaces the last line of its option, unless the option
  /// has that value already, or is added at the end.
  [[nodiscard]] std::string with(const Options& changes) const;
  /// The file's bytes, with the lines that `other` has for these options in place of its own.
  [[nodiscard]] std::string with_lines_of(const ConfigFile& other, const Strings& keys) const;

  /// Returns a Redactor that hides this file's secret keys.
  [[nodiscard]] Redactor redactor() const;
  /// The file with its keys commented out and blanked.
  [[nodiscard]] ConfigFile redacted() const;

 private:
  struct Line {
    std::string_view bytes;  ///< with its line break
    std::string key;         ///< empty on a comment or a blank line
    /// Whether the line is so long that OpenSM finds another option in the rest of it.
    bool hides_option = false;
  };

  struct Setting {
    Entry entry;
    bool is_accepted = false;
    std::size_t line = 0;       ///< of the entry
    std::size_t last_line = 0;  ///< the last that names the option, even if OpenSM ignores it
  };

  void read_lines(const Source& source);
  /// Reads as much as OpenSM does at once, and returns the key in it.
  std::string read_piece(std::string_view piece, const Location& where);
  void warn_of_unknown_options();
  void warn(const Location& where, std::string_view key, std::string_view message);
  [[nodiscard]] std::string_view line_break() const;

  Source source_;
  std::vector<Line> lines_;
  std::map<std::string, Setting, std::less<>> settings_;
  Strings warnings_;
  Strings warned_options_;  ///< for each warning, the option that its line seems to be about
  const Dialect* dialect_ = nullptr;
};

/// The config that these bytes would be, or nothing if ConfigFile refuses them.
std::optional<ConfigFile> try_parse_config(std::string_view bytes);

/// Every line in which the bytes of two configs differ, behind a - or a +, with keys redacted.
std::string changed_config_lines(std::string_view before, std::string_view after);

}  // namespace ibccsweep
