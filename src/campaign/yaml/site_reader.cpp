#include "campaign/yaml/site_reader.hpp"

#include <set>

#include "campaign/yaml/readers.hpp"
#include "support/number.hpp"
#include "topology/dump.hpp"
#include "topology/fat_tree.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {
namespace {

void refuse_keys(const Yaml& map, std::string_view keys, std::string_view reason) {
  for (const auto key : words(keys)) {
    if (const auto found = map.find(key)) found->fail_at_key("{} {}", key, reason);
  }
}

Topology read_topology(const Yaml& yaml) {
  if (!yaml.is_map()) return read_dump(yaml.source());
  yaml.allow("fat_tree");
  const Yaml tree = yaml.at("fat_tree");
  tree.allow("radix levels speed");
  FatTree shape{.radix = tree.at("radix").small_integer(2, Node::kMaxPorts)};
  if (const auto levels = tree.find("levels")) {
    shape.levels = levels->small_integer(1, 3);
  }
  if (const auto speed = tree.find("speed")) {
    shape.rate = speed->check([&] { return LinkRate::parse(speed->text()); });
  }
  return tree.check([&] { return build_fat_tree(shape); });
}

Site::Fabric read_fabric(const Yaml& yaml) {
  yaml.allow("kind device port topology simulate model routes exempt shared");
  Site::Fabric fabric{.kind = yaml.at("kind").choice(kFabricKinds)};
  if (!fabric.is_attached()) {
    refuse_keys(yaml, "device port", "belongs to kind: hardware");
  }
  if (!fabric.is_attached() || yaml.find("topology")) {
    fabric.topology = std::make_shared<const Topology>(read_topology(yaml.at("topology")));
  }
  if (const auto device = yaml.find("device")) fabric.device = device->text();
  if (const auto port = yaml.find("port")) {
    fabric.port = port->small_integer(1, Node::kMaxPorts);
  }
  read_model(yaml, fabric);
  if (const auto shared = yaml.find("shared")) fabric.shared = shared->flag();
  if (const auto exempt = yaml.find("exempt")) {
    for (const Yaml& item : exempt->items()) {
      // A whole node description has blanks in it, which a hostlist would split at.
      const bool is_hostlist = contains(item.text(), '[') || !contains(item.text(), ' ');
      const Strings names = is_hostlist ? read_hosts(item) : Strings{item.text()};
      fabric.exempt.insert(fabric.exempt.end(), names.begin(), names.end());
    }
  }
  return fabric;
}

/// A program named by a path is relative to the file; a bare name is left to `$PATH`.
std::string read_program(const Yaml& yaml) {
  return contains(yaml.text(), '/') ? absolute(yaml.path()).string() : yaml.text();
}

Strings read_command(const Yaml& yaml) {
  const auto arguments = yaml.arguments();
  Strings command = yaml.texts();
  command.front() = read_program(arguments.front());
  return command;
}

/// A method's name, or a map with the `command` that stands for ibdiagnet and the `file` that it
/// writes.
void read_read_back(const Yaml& yaml, Site::SubnetManager& manager) {
  if (!yaml.is_map()) {
    manager.read_back = yaml.choice(kReadBackMethods);
    return;
  }
  yaml.allow("command file");
  manager.read_back = ReadBackMethod::ibdiagnet;
  manager.dump_command = read_command(yaml.at("command"));
  manager.dump_file = yaml.at("file").text();
}

Site::SubnetManager read_subnet_manager(const Yaml& yaml, const Site::Fabric& fabric) {
  yaml.allow(
      "binary base_config base_policy apply control config reload restart files verify read_back "
      "timeout allow_standby");
  Site::SubnetManager manager;
  if (const auto binary = yaml.find("binary")) manager.binary = read_program(*binary);
  if (const auto apply = yaml.find("apply")) manager.apply = apply->choice(kApplyMethods);
  if (const auto control = yaml.find("control")) manager.control = control->choice(kControls);
  if (const auto timeout = yaml.find("timeout")) manager.timeout = timeout->duration();
  if (const auto allow = yaml.find("allow_standby")) manager.allow_standby = allow->flag();

  if (const auto method = yaml.find("read_back")) read_read_back(*method, manager);

  if (!fabric.has_devices()) {
    refuse_keys(yaml, "verify read_back", "has no use on kind: model, which has no ports to ask");
  }
  if (manager.apply == ApplyMethod::direct) {
    refuse_keys(yaml, "files", "needs a restart of OpenSM, and the site says apply: direct");
  }

  if (manager.control == Control::managed) {
    refuse_keys(yaml, "config reload restart", "belongs to control: commands");
    if (const auto base = yaml.find("base_config")) manager.base_config = base->path();
    return manager;
  }
  if (!fabric.is_attached()) {
    yaml.at("control").fail("control: commands needs kind: hardware; other fabrics are managed");
  }
  refuse_keys(yaml, "base_config", "has no use under control: commands, where config is the base");
  manager.base_config = yaml.at("config").path();
  if (!yaml.find("restart")) {
    yaml.at("control").fail(
        "control: commands needs a restart command: only a restart makes OpenSM forget the sweep's "
        "options when the run ends");
  }
  manager.directory = yaml.where().file->absolute_directory();
  manager.restart = read_command(yaml.at("restart"));
  if (manager.apply == ApplyMethod::reload || yaml.find("reload")) {
    manager.reload = read_command(yaml.at("reload"));
  }
  return manager;
}

Launcher read_launcher(const Yaml& yaml) {
  yaml.allow("kind args modules env user via via_args heartbeat");
  Launcher launcher;
  if (const auto kind = yaml.find("kind")) launcher.kind = kind->choice(kLauncherKinds);
  if (const auto arguments = yaml.find("args")) launcher.arguments = arguments->texts();
  if (const auto user = yaml.find("user")) launcher.user = read_login_name(*user);
  if (const auto via = yaml.find("via")) launcher.via = read_login_name(*via);
  if (const auto arguments = yaml.find("via_args")) launcher.via_arguments = arguments->texts();
  if (launcher.via.empty()) refuse_keys(yaml, "via_args", "has no use without via");
  if (const auto heartbeat = yaml.find("heartbeat")) {
    launcher.heartbeat = heartbeat->duration();
    if (launcher.heartbeat < Seconds(3)) heartbeat->fail("the heartbeat must be at least 3s");
  }
  return launcher;
}

/// A kind's name, or a map with `kind` and more.
Site::Sender read_sender(const Yaml& yaml) {
  if (!yaml.is_map()) return {yaml.choice(kTrafficKinds)};
  yaml.allow("kind program device port gid_index control_port");
  Site::Sender sender;
  if (const auto kind = yaml.find("kind")) sender.kind = kind->choice(kTrafficKinds);
  if (sender.kind == Traffic::mpi) {
    refuse_keys(yaml, "device port gid_index control_port",
                "has no use under MPI, which takes such settings from launcher.env");
  }
  if (const auto device = yaml.find("device")) sender.port.device = device->text();
  if (const auto port = yaml.find("port")) {
    sender.port.port = port->small_integer(1, Node::kMaxPorts);
  }
  if (const auto gid = yaml.find("gid_index")) sender.port.gid_index = gid->small_integer(0, 255);
  if (const auto port = yaml.find("control_port")) {
    sender.control_port = port->small_integer(1024, 65000);
  }
  return sender;
}

void read_ports(const Yaml& yaml, Site& site) {
  for (const Yaml& entry : yaml.entries()) {
    const auto guid = to_unsigned(replace_all(entry.text(), ":", ""), 16);
    if (!guid || *guid == 0) entry.fail("expected a port GUID such as 0x0002c9030008e6d5");
    site.ports.emplace(entry.typed_key(), Guid{*guid});
  }
}

}  // namespace

Site read_site(const Yaml& yaml) {
  refuse_keys(yaml, "files verify base_policy read_back", "belongs under subnet_manager");
  yaml.allow("version fabric subnet_manager launcher traffic hosts exclude storage ports rehearsal",
             "x-");
  Site site{.fabric = read_fabric(yaml.at("fabric"))};
  if (const auto manager = yaml.find("subnet_manager")) {
    site.subnet_manager = read_subnet_manager(*manager, site.fabric);
  }
  if (const auto launcher = yaml.find("launcher")) site.launcher = read_launcher(*launcher);
  if (const auto traffic = yaml.find("traffic")) site.traffic = read_sender(*traffic);
  if (const auto rehearsal = yaml.find("rehearsal")) site.rehearsal = rehearsal->flag();
  if (const auto ports = yaml.find("ports")) read_ports(*ports, site);
  if (const auto hosts = yaml.find("hosts")) site.hosts = read_hosts(*hosts);
  if (const auto storage = yaml.find("storage")) site.storage = read_hosts(*storage);
  if (const auto exclude = yaml.find("exclude")) {
    site.excluded = read_hosts(*exclude);
    const std::set excluded(site.excluded.begin(), site.excluded.end());
    std::erase_if(site.hosts, [&](const std::string& host) { return excluded.contains(host); });
    if (site.hosts.empty() && yaml.find("hosts")) {
      exclude->fail("exclude leaves none of the site's hosts");
    }
    if (site.hosts.empty() && site.fabric.is_attached()) {
      exclude->fail("exclude needs a list of hosts to remove these from");
    }
  }
  return site;
}

std::string read_login_name(const Yaml& yaml) {
  const std::string& name = yaml.text();
  if (words(name).size() != 1 || trim(name) != name || name.starts_with('-')) {
    yaml.fail("{} must be one name, with no blank and no leading dash", yaml.key());
  }
  return name;
}

Topology load_topology(const std::string& argument) {
  if (!argument.starts_with('{')) return read_dump(load_source(argument));
  return read_topology(Yaml::parse(make_source("<argument>", argument)));
}

Strings read_hosts(const Yaml& yaml) {
  Strings hosts;
  std::set<std::string> seen;
  for (const Yaml& item : yaml.items()) {
    for (std::string& host : item.check([&] { return expand_hostlist(item.text()); })) {
      if (!seen.insert(host).second) item.fail("{} is listed twice", printable(host));
      hosts.push_back(std::move(host));
    }
    if (hosts.size() > kMaxHosts) {
      item.fail("this list has over {} hosts, which is the limit", grouped(kMaxHosts));
    }
  }
  return hosts;
}

}  // namespace ibccsweep
