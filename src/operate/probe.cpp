#include <boost/algorithm/hex.hpp>

#include "fabric/restore/fabric_lock.hpp"
#include "fabric/restore/site_keys.hpp"
#include "operate/doctor.hpp"

namespace ibccsweep {
namespace {

std::string answer_in_words(const Reply& reply) {
  return reply.answered ? describe_status(reply.mad.status()) : "no answer";
}

/// A line for each different answer of the ports to the Get that `part_of` gives for each.
std::string probe_lines(const MadPort& port, const Subnet& subnet,
                        const std::function<PortProtocol::Part(const EndPort&)>& part_of) {
  std::vector<Request> requests;
  for (const EndPort& end : subnet.ports) {
    const PortProtocol::Part part = part_of(end);
    requests.emplace_back(port.get(end.address(), part.attribute, part.modifier))
        .mad.put(Mad::kData, 4, part.selector);
  }
  std::map<std::string, std::size_t> counts;
  for (auto end = subnet.ports.begin(); const Reply& reply : port.exchange(requests)) {
    const Node& node = subnet.node(*end);
    const PortProtocol::Part part = part_of(*end++);
    const AttributeData data = reply.mad.data();
    const std::string bytes(data.begin(), data.begin() + static_cast<std::ptrdiff_t>(part.size));
    ++counts[fmt::format("{} {:#x}:{:#x}, attribute {:#06x}, modifier {}: {}",
                         node.is_switch() ? "switch" : "adapter", node.vendor, node.device,
                         part.attribute.id, part.modifier,
                         reply.ok() ? boost::algorithm::hex_lower(bytes) : answer_in_words(reply))];
  }
  std::string text;
  for (const auto& [line, count] : counts) text += fmt::format("{} x {}\n", count, line);
  return text;
}

}  // namespace

Findings describe_support(const MadPort& port, const Subnet& subnet) {
  Findings findings;
  for (const Mechanism* mechanism : mechanisms()) {
    const PortProtocol* protocol = mechanism->protocol;
    if (protocol == nullptr) continue;
    std::vector<Request> requests;
    for (const EndPort& end : subnet.ports) {
      requests.push_back(port.get(end.address(), protocol->abilities_attribute()));
    }

    std::map<std::pair<bool, std::string>, std::size_t> counts;
    for (auto end = subnet.ports.begin(); const Reply& reply : port.exchange(requests)) {
      ++counts[{!end++->is_switch(),
                reply.ok() ? protocol->describe(reply.mad.data()) : answer_in_words(reply)}];
    }
    Strings parts;
    for (const auto& [kind, count] : counts) {
      parts.push_back(fmt::format(
          "{}: {}",
          kind.first ? counted(count, "adapter port") : counted(count, "switch", "switches"),
          kind.second));
    }
    findings.push_back({"supports", Verdict::ok,
                        fmt::format("asked for {}, {}", mechanism->label, join(parts, "; "))});
  }
  return findings;
}

std::string probe_fabric(const Campaign& campaign) {
  constexpr std::size_t kFirstParts = 3;
  constexpr std::size_t kAbilityBytes = 16;
  const Site& site = campaign.required_site();
  if (!site.fabric.is_attached()) {
    throw InputError("--probe needs a site of kind: hardware");
  }
  const MadPort port(local_attachment(site.fabric.device, site.fabric.port),
                     site_keys(campaign.sweep.base, CcKeys::needed));
  const Subnet subnet = discover(port);

  std::string text = fmt::format(
      "# The CC attributes of {} fabric, by ibccsweep {}. It has no keys, addresses or names.\n",
      inside_emulator() ? "an emulated" : "a", IBCCSWEEP_VERSION);
  for (const Mechanism* mechanism : mechanisms()) {
    const PortProtocol* protocol = mechanism->protocol;
    if (protocol == nullptr) continue;
    text += fmt::format("\n[{}]\n", mechanism->name);
    text += probe_lines(port, subnet, [&](const EndPort&) {
      return PortProtocol::Part{protocol->abilities_attribute(), 0, kAbilityBytes};
    });
    for (std::size_t index = 0; index < kFirstParts; ++index) {
      Subnet asked = subnet;
      std::erase_if(asked.ports, [&](const EndPort& end) {
        return index >= protocol->part_count(end.device(), std::nullopt);
      });
      text += probe_lines(port, asked,
                          [&](const EndPort& end) { return protocol->part(end.device(), index); });
    }
  }
  return text;
}

}  // namespace ibccsweep
