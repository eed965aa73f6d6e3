#pragma once

#include <span>

#include "cc/parameter.hpp"

namespace ibccsweep::dcqcn {

/// The vendor attributes that hold settings.
enum class Holder : std::uint8_t { adapter, reaction, notification, switches, profiles, level_map };

inline bool is_on_switch(Holder holder) { return holder >= Holder::switches; }

/// A switch port has three marking profiles, and each SL uses one of them.
inline constexpr unsigned kProfiles = 3;

/// Where a number lies in an attribute's data: `bits` bits, `shift` bits up in a big-endian word.
struct Place {
  unsigned offset = 0;
  unsigned bytes = 1;
  unsigned bits = 8;
  unsigned shift = 0;
};

/// One number that a port holds. Policy files, MADs, ibdiagnet's file and the model all work from
/// the table of these.
struct Field {
  std::string name;  ///< a parameter's, or such as `profile2_min` and `sl_profile_7`
  const Parameter* parameter = nullptr;  ///< the one that sets it; null for the profile of an SL
  Holder holder = Holder::adapter;
  Place place;
  std::string_view keyword;  ///< in a policy file
  unsigned ordinal = 0;      ///< which profile, from 0, or which SL

  /// Whether a policy file can give it this value.
  [[nodiscard]] bool can_hold(std::uint32_t value) const;
};

std::span<const Parameter> parameters();
std::span<const Field> fields();

/// A value for each field that is known: what a policy sets, or what a port holds.
class Settings {
 public:
  using Number = std::optional<std::uint32_t>;

  Number& operator[](const Field& field) { return values_.at(&field - fields().data()); }
  const Number& operator[](const Field& field) const {
    return values_.at(&field - fields().data());
  }
  /// By a field's name.
  Number& operator[](std::string_view name);
  /// A field's value, or else its parameter's default.
  [[nodiscard]] std::uint32_t get(std::string_view name) const;

  /// The parameters whose fields are all known and alike.
  [[nodiscard]] Values values() const;

  bool operator==(const Settings&) const = default;

 private:
  std::vector<Number> values_ = std::vector<Number>(fields().size());
};

/// What a policy asks of the ports. Its groups may differ, and it is not known how a group's
/// members are named, so such a field has several values.
struct Demand {
  Settings common;   ///< the fields that it gives every port alike
  Settings typical;  ///< those, and for each other field the value of its widest group
  /// The k-th has the k-th value of each field that every port gets, but not alike.
  std::vector<Settings> choices;
};

/// What all of `settings` agree on.
Settings common_part(std::span<const Settings> settings);

}  // namespace ibccsweep::dcqcn
