#include "sweep/testbed/ibdiagnet.hpp"

#include <csignal>
#include <set>

#include "fabric/restore/site_keys.hpp"
#include "support/number.hpp"
#include "support/process/job.hpp"
#include "support/process/programs.hpp"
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

MarkCounters read_mark_counters(const Campaign& campaign, const PortProtocol& protocol,
                                const MadPort& port, const Subnet& subnet) {
  constexpr Seconds kLongestRun(600);
  const Site::SubnetManager& site = campaign.required_site().subnet_manager;
  const ManagementKeys keys = site_keys(campaign.sweep.base, CcKeys::needed);
  // ibdiagnet's files hold the ports' keys, so it writes them where nobody else can look.
  const TemporaryDirectory scratch;
  const bool is_own_command = site.dump_command != Site::SubnetManager().dump_command;
  const Path file = scratch.path() / (is_own_command ? site.dump_file : site.dump_file.filename());
  Strings command = is_own_command ? site.dump_command
                                   : ibdiagnet_command(port.local(), keys, subnet, scratch.path());
  for (std::string& word : command) {
    word = replace_all(word, "--congestion_control", "--congestion_counters");
  }
  if (!find_program(command.front())) throw Error("{} is not installed here", command.front());

  const auto written = [&] {
    return exists(file) ? std::optional(last_write_time(file)) : std::nullopt;
  };
  const auto before = written();
  Captured result = capture(
      {.arguments = command, .directory = scratch.path(), .death_signal = SIGKILL}, kLongestRun);
  // ibdiagnet also fails for faults that have nothing to do with CC, so only its file counts.
  if (!result.status || written() == before) {
    result.output = without_port_keys(campaign.sweep.base.redactor()(result.output), keys);
    throw Error("{} wrote no new {}: it {}", command.front(), file.filename().string(),
                result.complaint());
  }
  return protocol.read_mark_counters(make_source(file.filename(), cc_sections_of(read_file(file))));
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
