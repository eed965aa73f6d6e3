#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cc/settings.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// One CC parameter. Reading campaigns and base files, writing opensm.conf, comparing a read-back
/// and the reference page all work from the table of these in parameter.cpp.
struct Parameter {
  /// How people write its value.
  enum class Kind : std::uint8_t { integer, timer, ports, entry, port_control, levels, table };
  /// What holds it.
  enum class Holder : std::uint8_t { message, switches, adapter, level };

  std::string_view name;
  std::string_view option;  ///< in opensm.conf
  Kind kind = Kind::integer;
  Holder holder = Holder::switches;
  unsigned max = 0;
  unsigned map_bit = 0;  ///< the switch_field that selects it
  bool hex = false;      ///< in opensm.conf
  std::string_view fallback;
  std::string_view help;
  std::string_view unit;
  std::string_view overflow = "OpenSM would refuse it and keep its default";
  unsigned& (*number)(Settings&, unsigned level) = nullptr;
  PortMask SwitchSetting::* mask = nullptr;

  /// Checks a value as a campaign writes it, and gives its one spelling. Not for `cct`, whose
  /// value is a name in a TableSet.
  [[nodiscard]] Value parse(std::string_view text) const;
  /// `level` matters for Holder::level only. Neither is for `cct`.
  [[nodiscard]] Value get(const Settings& settings, unsigned level = 0) const;
  void set(Settings& settings, const Value& value, unsigned level = 0) const;
  /// The bits that a device holds for it.
  [[nodiscard]] unsigned bits(const Settings& settings, unsigned level = 0) const;

  /// `ccti_timer_sl3`
  [[nodiscard]] std::string name_for(unsigned level) const;
};

std::span<const Parameter> cc_parameters();

/// A parameter, perhaps narrowed to one SL.
struct ParameterRef {
  const Parameter* parameter = nullptr;
  std::optional<unsigned> level;

  [[nodiscard]] std::string name() const;
};

/// By our name or OpenSM's, either with `_sl<n>` for the parameters that an SL has.
std::optional<ParameterRef> find_parameter(std::string_view name);

/// The tables of a campaign, by the name that is the value of `cct`.
using TableSet = std::map<std::string, CongestionTable, std::less<>>;

/// `values` must hold every parameter, and may hold other names. A `_sl<n>` value adds that SL.
Settings to_settings(const Values& values, const TableSet& tables);

/// The reverse. SLs that differ from the first one in the map get `_sl<n>` values.
Values to_values(const Settings& settings, const std::string& table_name);

Values default_values();

}  // namespace ibccsweep
