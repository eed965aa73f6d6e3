#include "fabric/restore/journal.hpp"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "cc/registry/registry.hpp"
#include "support/choices.hpp"
#include "support/number.hpp"

namespace ibccsweep {
namespace {

using Json = nlohmann::json;
using boost::algorithm::hex;
using boost::algorithm::unhex;

constexpr Choices<Answer, 4> kAnswers{{"given", "refused", "silent", "unreachable"}};

// A port's state is stored as the data of its attributes: the first part as "setting", and the
// others as "table".

std::string store(const AttributeData& data) {
  std::string bytes(data.begin(), data.end());
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  return hex(bytes);
}

AttributeData load_data(const Json& json) {
  AttributeData data{};
  for (std::size_t at = 0; const char byte : unhex(json.get<std::string>())) data.at(at++) = byte;
  return data;
}

Json store(const FabricSnapshot::Entry& entry) {
  Json json{{"name", entry.name},
            {"switch", entry.is_switch},
            {"joined", entry.joined},
            {"answer", kAnswers[entry.answer]},
            {"setting", entry.state.empty() ? "" : store(entry.state.front())},
            {"table", Json::array()}};
  for (std::size_t part = 1; part < entry.state.size(); ++part) {
    json["table"].push_back(store(entry.state[part]));
  }
  return json;
}

FabricSnapshot::Entry load_entry(const Json& json) {
  FabricSnapshot::Entry entry{json.at("name"), json.at("switch"),
                              kAnswers.parse("answer", json.at("answer").get<std::string>())};
  entry.joined = json.at("joined");
  entry.state.push_back(load_data(json.at("setting")));
  for (const Json& data : json.at("table")) entry.state.push_back(load_data(data));
  return entry;
}

const Mechanism& load_mechanism(const Json& json) {
  // Release 1.0.0 had two mechanisms, and did not name them.
  const std::string name =
      json.value("mechanism", json.value("by_policy", false) ? "policy" : "standard");
  if (const Mechanism* mechanism = mechanism_named(name)) return *mechanism;
  throw Error(
      "the journal is for the kind of CC \"{}\", which this ibccsweep lacks; restore with the "
      "ibccsweep that wrote it",
      printable(name));
}

Guid load_guid(const std::string& text) { return Guid{to_unsigned(text, 16).value_or(0)}; }

std::string text_at(const Json& json, const char* key) { return json.at(key).get<std::string>(); }

Json store(const LiveFile& file) {
  Json json{{"path", file.path.string()},
            {"mode", file.access.mode},
            {"owner", file.access.owner},
            {"group", file.access.group}};
  if (file.bytes) json["bytes"] = hex(*file.bytes);
  if (file.deployed) json["deployed"] = hex(*file.deployed);
  if (file.rewritten) json["rewritten"] = *file.rewritten;
  return json;
}

LiveFile load_file(const Json& json) {
  const auto bytes_at = [&](const char* key) {
    return json.contains(key) ? std::optional(unhex(text_at(json, key))) : std::nullopt;
  };
  return {text_at(json, "path"),
          bytes_at("bytes"),
          {json.at("mode"), json.at("owner"), json.at("group")},
          bytes_at("deployed"),
          json.contains("rewritten") ? std::optional(json.at("rewritten").get<Strings>())
                                     : std::nullopt};
}

Json store(const DeployDetails& deploy) {
  Json json{{"id", deploy.id},
            {"landmarks", Json::array()},
            {"retired_files", Json::array()},
            {"replaced", deploy.replaced}};
  for (const Guid guid : deploy.landmarks) json["landmarks"].push_back(format_guid(guid));
  for (const LiveFile& file : deploy.retired_files) json["retired_files"].push_back(store(file));
  if (deploy.unedited_config) json["unedited_config"] = hex(*deploy.unedited_config);
  return json;
}

DeployDetails load_deploy(const Json& json) {
  DeployDetails deploy{.id = json.at("id"), .replaced = json.at("replaced")};
  for (const Json& guid : json.at("landmarks")) deploy.landmarks.push_back(load_guid(guid));
  for (const Json& file : json.at("retired_files")) deploy.retired_files.push_back(load_file(file));
  if (json.contains("unedited_config")) {
    deploy.unedited_config = unhex(text_at(json, "unedited_config"));
  }
  return deploy;
}

Journal load_journal(const Json& json) {
  Journal journal{.results = text_at(json, "results"),
                  .job_variable = text_at(json, "job_variable"),
                  .port = {.number = json.at("port"), .guid = load_guid(json.at("guid"))},
                  .base_config = unhex(text_at(json, "base_config")),
                  .timeout = Seconds(json.at("timeout").get<double>()),
                  .mechanism = &load_mechanism(json),
                  .reads_back = !json.value("by_policy", false),
                  .whole = json.at("whole")};
  text_at(json, "device").copy(journal.port.device.data(), journal.port.device.size() - 1);
  journal.config_path = json.value("config_path", "");
  if (json.contains("deploy")) journal.deploy = load_deploy(json.at("deploy"));
  if (json.contains("opensm")) journal.opensm = text_at(json, "opensm");
  if (json.contains("config")) {
    const Json& config = json.at("config");
    journal.files = SiteFiles{load_file(config)};
    for (const Json& file : json.value("files", Json::array())) {
      journal.files->others.emplace(text_at(file, "target"), load_file(file));
    }
    journal.swapped = config.at("swapped");
    journal.files_are_back = config.value("is_back", false);
    // A journal of release 1.0.0 may name the units of all ports.
    journal.commands = SiteCommands{.restart = config.at("restart"),
                                    .directory = text_at(config, "directory"),
                                    .timeout = journal.timeout}
                           .for_port(format_guid(journal.port.guid));
  }
  for (const auto& [guid, entry] : json.at("ports").items()) {
    FabricSnapshot::Entry& port = journal.snapshot.ports[load_guid(guid)] = load_entry(entry);
    // Release 1.0.0 stored an empty table for a switch that had joined.
    if (port.is_switch && !json.contains("mechanism")) port.state.resize(1);
  }
  for (const Json& port : json.value("lanes", Json::array())) {
    journal.lanes[{load_guid(port.at(0)), port.at(1)}] = {
        load_data(port.at(2)), load_data(port.at(3)), load_data(port.at(4))};
  }
  return journal;
}

}  // namespace

void Journal::take_base(const ConfigFile& base) {
  base_config = base.bytes();
  config_path = base.path().empty() ? "" : absolute(base.path());
}

ConfigFile Journal::base() const {
  return ConfigFile(make_source(config_path.empty() ? "the base file" : config_path, base_config));
}

void Journal::save(const Path& file) const {
  Json json{{"ibccsweep_journal", kVersion},
            {"results", results.string()},
            {"job_variable", job_variable},
            {"device", port.device.data()},
            {"port", port.number},
            {"guid", format_guid(port.guid)},
            {"base_config", hex(base_config)},
            {"config_path", config_path.string()},
            {"timeout", timeout.count()},
            {"mechanism", mechanism->name},
            {"by_policy", !reads_back},
            {"whole", whole},
            {"ports", Json::object()}};
  if (deploy.id != 0 || deploy.unedited_config) json["deploy"] = store(deploy);
  if (opensm) json["opensm"] = opensm->string();
  if (files) {
    json["config"] = store(files->config);
    json["config"].update({{"restart", commands.restart},
                           {"swapped", swapped},
                           {"is_back", files_are_back},
                           {"directory", commands.directory.string()}});
    for (const auto& [target, other] : files->others) {
      json["files"].emplace_back(store(other))["target"] = target;
    }
  }
  for (const auto& [guid, entry] : snapshot.ports) json["ports"][format_guid(guid)] = store(entry);
  for (const auto& [end, tables] : lanes) {
    json["lanes"].push_back({format_guid(end.first), end.second, store(tables.lane_of_level),
                             store(tables.low_arbitration), store(tables.high_arbitration)});
  }
  replace_file(file, json.dump(1, ' ', false, Json::error_handler_t::replace), FileAccess());
}

Journal Journal::load(const Path& file) {
  int version = 0;
  try {
    const Json json = Json::parse(read_file(file));
    version = json.at("ibccsweep_journal");
    if (version <= kVersion) return load_journal(json);
  } catch (const Error& error) {
    throw RestoreError(error.what());
  } catch (const std::exception&) {  // the parser's message would quote the file, keys and all
    throw RestoreError("the journal {} is damaged", file.string());
  }
  throw RestoreError(
      "the journal {} is of format {}; restore with the newer ibccsweep that wrote it",
      file.string(), version);
}

}  // namespace ibccsweep
