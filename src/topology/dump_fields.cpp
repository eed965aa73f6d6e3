#include "topology/dump_fields.hpp"

#include "support/error.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep::dump {
namespace {

unsigned bounded(std::string_view what, std::string_view digits, unsigned max) {
  const auto value = to_unsigned(digits);
  if (!value || *value > max) throw InputError("{} {} is out of range (0-{})", what, digits, max);
  return static_cast<unsigned>(*value);
}

}  // namespace

std::string plain_line(std::string_view line) {
  return std::string(trim(replace_all(replace_all(line, "\t", " "), "\u00a0", " ")));
}

unsigned port_number(std::string_view digits) { return bounded("port", digits, Node::kMaxPorts); }

Lid lid_from(std::string_view digits) {
  if (to_unsigned(digits) == raw(kPermissiveLid)) return Lid{};
  return static_cast<Lid>(bounded("LID", digits, kHighestLid));
}

unsigned lmc_from(std::string_view digits) { return bounded("LMC", digits, 7); }

Guid guid_from(std::string_view digits) {
  const auto value = to_unsigned(lower(digits), 16);
  if (!value) throw InputError("{} is not a GUID", digits);
  return Guid{*value};
}

NodeType type_from(std::string_view word) {
  const std::string type = lower(word);
  if (type.starts_with("sw")) return NodeType::switch_node;
  return type.starts_with('r') ? NodeType::router : NodeType::adapter;
}

void add_cable(Topology& topology, PortRef near, PortRef far, std::optional<LinkRate> rate) {
  const Port& here = topology.port(near);
  if (here.peer.value_or(far) != far || topology.port(far).peer.value_or(near) != near) {
    throw InputError(
        "this line contradicts another, which puts a different cable on one of these two ports");
  }
  const bool keep = here.rate && (!rate || here.rate->gbps() < rate->gbps());
  topology.connect(near, far, keep ? here.rate : rate);
}

}  // namespace ibccsweep::dump
