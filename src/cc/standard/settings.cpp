#include "cc/standard/settings.hpp"

namespace ibccsweep::standard {

void SwitchSetting::update(const SwitchSetting& from, unsigned map) {
  if ((map & switch_field::kVictimMask) != 0) victim_mask = from.victim_mask;
  if ((map & switch_field::kCreditMask) != 0) credit_mask = from.credit_mask;
  if ((map & switch_field::kThreshold) != 0) {
    threshold = from.threshold;
    packet_size = from.packet_size;
  }
  if ((map & switch_field::kStarvation) != 0) {
    starvation_threshold = from.starvation_threshold;
    starvation_return_delay = from.starvation_return_delay;
  }
  if ((map & switch_field::kMarkingRate) != 0) marking_rate = from.marking_rate;
}

unsigned SwitchSetting::fields_unlike(const SwitchSetting& other) const {
  unsigned map = 0;
  for (unsigned field = 1; field < switch_field::kAll; field <<= 1) {
    SwitchSetting changed = *this;
    changed.update(other, field);
    if (changed != *this) map |= field;
  }
  return map;
}

SwitchSetting SwitchSetting::for_ports_up_to(unsigned last) const {
  const PortMask ports = ~(PortMask().set() << last) << 1;
  SwitchSetting trimmed = *this;
  trimmed.victim_mask &= ports;
  trimmed.credit_mask &= ports;
  return trimmed;
}

void AdapterSetting::update(const AdapterSetting& from, unsigned map) {
  port_control = from.port_control;
  for (unsigned level = 0; level < kServiceLevels; ++level) {
    if (has_level(map, level)) levels.at(level) = from.levels.at(level);
  }
}

Settings Settings::complete() const {
  Settings result;
  result.switches.update(switches, switch_map);
  result.adapters.update(adapters, level_map);
  result.table = table;
  return result;
}

}  // namespace ibccsweep::standard
