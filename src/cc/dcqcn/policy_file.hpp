#pragma once

#include "cc/dcqcn/fields.hpp"
#include "cc/port_protocol.hpp"
#include "support/error.hpp"
#include "support/source_file.hpp"
#include "support/text.hpp"

namespace ibccsweep::dcqcn {

/// The `congestion_control_policy_file` of NVIDIA's OpenSM, with its comments, its layout and the
/// blocks that we do not know.
class PolicyFile {
 public:
  static constexpr std::size_t kMaxBytes = 1 << 20;

  /// Throws InputError, with the line, for a block that is not closed or a value that is bad.
  explicit PolicyFile(const Source& source);

  /// A whole policy that gives every port these settings. Unknown ones take their defaults.
  static std::string text_for(const Settings& settings);

  [[nodiscard]] Demand demand() const;
  /// What it gives every port. A field that it leaves out, or in which its groups differ, is
  /// unknown.
  [[nodiscard]] Settings settings() const { return demand().common; }
  /// What a read-back cannot confirm of this policy.
  [[nodiscard]] std::vector<Gap> gaps() const;

  /// The `min` and `max` of each profile. A value that a profile leaves out is empty.
  [[nodiscard]] std::vector<std::pair<Settings::Number, Settings::Number>> marking_ranges() const;

  /// The same bytes with these parameters set in every block that takes them. A line that is
  /// missing is added to its block, and a block to the file. `values` may have other names too.
  [[nodiscard]] std::string with(const Values& values) const;

 private:
  struct Entry {
    std::size_t line = 0;
    std::size_t column = 0;  ///< of the value
    std::string value;
  };

  struct Block {
    std::string name;
    std::size_t first_line = 0;
    std::size_t last_line = 0;
    std::optional<std::size_t> parent;
    std::map<std::string, Entry, std::less<>> entries;

    [[nodiscard]] std::string text_of(std::string_view keyword) const {
      return find_in(entries, keyword).value_or(Entry()).value;
    }
  };

  [[nodiscard]] Location place(std::size_t line, std::size_t column = 0) const;
  void read_line(std::size_t line, std::vector<std::size_t>& open);
  void add_entry(Block& block, std::size_t line, std::string_view code);

  /// The blocks that have, or should have, a line for the field.
  [[nodiscard]] std::vector<const Block*> blocks_for(const Field& field) const;
  [[nodiscard]] Settings::Number number_in(const Block& block, const Field& field) const;
  /// False for a block within a set of profiles that no `vl_config` names.
  [[nodiscard]] bool is_in_use(const Block& block) const;
  /// What its groups give the field, each value once and the widest group's first. One of them is
  /// nothing if some port may get no value at all.
  [[nodiscard]] std::vector<Settings::Number> values_of(const Field& field) const;
  /// Whether each `vl_config` gives all VLs one set of profiles, which the file defines.
  [[nodiscard]] bool has_plain_profiles() const;
  /// The names of the blocks that we do not know, and of such keywords in those that we do.
  [[nodiscard]] Strings unknown_words() const;

  Source source_;
  std::vector<std::string_view> lines_;
  std::vector<Block> blocks_;
};

}  // namespace ibccsweep::dcqcn
