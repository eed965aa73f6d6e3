#pragma once

#include <string>
#include <string_view>

#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// Text with `{{name}}` placeholders. Nothing is escaped or split, and braces around anything but
/// a name are ordinary text.
class Template {
 public:
  Template() = default;
  /// Throws InputError for a placeholder that is not in `known`.
  Template(std::string_view text, const Strings& known);

  /// Accepts placeholders of any name.
  explicit Template(std::string_view text);

  [[nodiscard]] bool is_constant() const { return names_.empty(); }
  [[nodiscard]] const Strings& names() const { return names_; }
  [[nodiscard]] std::string render(const Lookup& lookup) const;

 private:
  Strings literals_{""};  ///< one more than there are names, which go between them
  Strings names_;
};

}  // namespace ibccsweep
