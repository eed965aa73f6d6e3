#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// The names that an expression may use.
struct Scope {
  /// An error offers these names in its "did you mean".
  Strings names;
  /// Accepts names that cannot be listed in advance, or throws InputError with a better reason.
  std::function<bool(const std::string& name)> also_accepts;
};

/// A read-only SQLite expression over named values. Numbers are REAL, so `150/200` of two
/// parameters is 0.75. Copies share one compiled statement: not for use from several threads.
class Expression {
 public:
  /// Throws InputError for bad syntax or a name outside `scope`.
  Expression(std::string source, const Scope& scope);

  [[nodiscard]] const std::string& source() const;
  /// The names that it uses, in lower case.
  [[nodiscard]] const Strings& names() const;

  /// Nothing for NULL, and for an error such as an integer overflow.
  [[nodiscard]] std::optional<Value> evaluate(const Lookup& lookup) const;
  /// NULL, zero and text are false.
  [[nodiscard]] bool holds(const Lookup& lookup) const;

 private:
  struct Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace ibccsweep
