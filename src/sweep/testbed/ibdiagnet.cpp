#include "sweep/testbed/ibdiagnet.hpp"

#include <set>

#include "support/number.hpp"
#include "support/secrets.hpp"

namespace ibccsweep {
namespace {

void write_key_files(const ManagementKeys& keys, const Subnet& subnet, const Path& directory) {
  const Topology& topology = subnet.topology;
  const auto guid_of = [&](PortRef end) {
    return format_guid(
        topology.port({end.node, topology.nodes[end.node].is_switch() ? 0 : end.port}).guid);
  };
  std::map<std::string, std::string> files;
  for (const EndPort& end : subnet.ports) {
    const std::string guid = format_guid(end.guid);
    const Port& port = topology.port(end.ref);
    files["guid2lid"] += fmt::format("{} {:#06x} {:#06x}\n", guid, raw(port.lid),
                                     raw(port.lid) + (1U << port.lmc) - 1);
    files["guid2mkey"] +=
        fmt::format("{} {:#018x}\n", guid, keys.key_for(MadClass::subnet_by_lid, end.guid));
    files["guid2cckey"] +=
        fmt::format("{} {:#018x}\n", guid, keys.key_for(MadClass::congestion, end.guid));
    for (const unsigned number : subnet.cabled_ports(end)) {
      const PortRef peer = topology.port({end.ref.node, number}).peer.value_or(PortRef());
      files["neighbors"] += fmt::format("{}:{} {}:{}\n", guid, number, guid_of(peer), peer.port);
    }
  }
  create_directory(directory);
  for (const auto& [name, text] : files) write_file(directory / name, text, 0600);
}

}  // namespace

Strings ibdiagnet_command(const LocalPort& port, const ManagementKeys& keys, const Subnet& subnet,
                          const Path& scratch) {
  Strings command{
      "ibdiagnet", "--congestion_control",     "--output_path", scratch, "-i", port.device.data(),
      "-p",        std::to_string(port.number)};
  // OpenSM's own key files are preferred, because they also have the keys of other MAD classes.
  // They will not do if all ports share one cc_key, which OpenSM does not write there.
  if (!keys.files.directory.empty() && (keys.files.has_cc_keys || keys.cc_key == 0)) {
    command.insert(command.end(), {"--security_keys", keys.files.directory});
  } else if (keys.m_key != 0 || keys.cc_key != 0) {
    write_key_files(keys, subnet, scratch / "keys");
    command.insert(command.end(), {"--security_keys", scratch / "keys"});
  }
  return command;
}

std::string cc_sections_of(std::string_view dump) {
  const auto has = [](std::string_view line, std::string_view word) {
    return line.find(word) != std::string_view::npos;
  };
  std::string kept;
  bool is_within = false;
  for (const std::string_view line : words(dump, "\r\n")) {
    if (has(line, "START_")) is_within = has(line, "START_CC_") && !has(line, "KEY");
    if (is_within) kept.append(line).append("\n");
    if (has(line, "END_")) is_within = false;
  }
  return kept;
}

std::string without_port_keys(std::string_view text, const ManagementKeys& keys) {
  static const Pattern number(R"((?i)\b(?:0x)?([0-9a-f]{5,16})\b)");
  std::set<std::uint64_t> secrets;
  for (const auto* by_port : {&keys.port_m_keys, &keys.port_cc_keys}) {
    for (const auto& [guid, key] : *by_port) secrets.insert(key);
  }
  secrets.erase(0);
  std::string result;
  while (const auto found = secrets.empty() ? std::nullopt : number.search(text)) {
    const std::size_t start = found->front().data() - text.data();
    const bool is_key = secrets.contains(to_unsigned(found->at(1), 16).value_or(0));
    result.append(text.substr(0, start)).append(is_key ? kRedacted : found->front());
    text.remove_prefix(start + found->front().size());
  }
  return result.append(text);
}

}  // namespace ibccsweep
