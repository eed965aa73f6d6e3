#pragma once

#include <span>

#include "cc/parameter.hpp"
#include "cc/standard/settings.hpp"

namespace ibccsweep::standard {

/// A parameter of the standard CC, and where its value lies in Settings. Reading base files,
/// writing opensm.conf and comparing a read-back all work from the table of these in fields.cpp.
struct Field {
  /// What holds it. `message` is for the control maps, which only a Set has.
  enum class Holder : std::uint8_t { message, switches, adapter, level };

  Parameter parameter;
  Holder holder = Holder::switches;
  unsigned map_bit = 0;  ///< the switch_field that selects it
  bool hex = false;      ///< in opensm.conf
  unsigned& (*number)(Settings&, unsigned level) = nullptr;
  PortMask SwitchSetting::* mask = nullptr;

  /// `level` matters only for Holder::level. Neither `get` nor `set` works for `cct`.
  [[nodiscard]] Value get(const Settings& settings, unsigned level = 0) const;
  void set(Settings& settings, const Value& value, unsigned level = 0) const;

  /// The bits that a device holds for it.
  [[nodiscard]] unsigned bits(const Settings& settings, unsigned level = 0) const;
};

std::span<const Field> fields();
/// The parameters of the fields, in the same order.
std::span<const Parameter> parameters();

/// `values` must hold every parameter, and may hold other names. A `_sl<n>` value adds that SL.
Settings to_settings(const Values& values, const TableSet& tables);

/// The reverse. SLs that differ from the first one in the map get `_sl<n>` values.
Values to_values(const Settings& settings, const std::string& table_name);

}  // namespace ibccsweep::standard
