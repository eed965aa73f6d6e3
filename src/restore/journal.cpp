#include "restore/journal.hpp"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "support/choices.hpp"
#include "support/number.hpp"

namespace ibccsweep {
namespace {

using Json = nlohmann::json;
using boost::algorithm::hex;
using boost::algorithm::unhex;

constexpr Choices<Answer, 4> kAnswers{{"given", "refused", "silent", "unreachable"}};

// A port's state is stored as the data of its attributes, a format that the specification fixes.
std::string data_of(const Mad& mad) {
  std::string bytes(mad.bytes.begin() + Mad::kData, mad.bytes.end());
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  return hex(bytes);
}

Mad mad_with(const Json& data, unsigned modifier = 0) {
  Mad mad = Mad::request(Method::set, attribute::kTable, modifier);
  for (std::size_t at = Mad::kData; const char byte : unhex(data.get<std::string>())) {
    mad.bytes.at(at++) = byte;
  }
  return mad;
}

Json store(const FabricSnapshot::Entry& entry) {
  Json json{{"name", entry.name},
            {"switch", entry.is_switch},
            {"joined", entry.joined},
            {"answer", kAnswers[entry.answer]},
            {"table", Json::array()}};
  Mad setting;
  if (entry.is_switch) {
    encode(setting, entry.state.switches, switch_field::kAll);
  } else {
    encode(setting, entry.state.adapters, kAllLevels);
  }
  json["setting"] = data_of(setting);
  for (unsigned block = 0; block < entry.state.table.blocks(); ++block) {
    Mad mad;
    entry.state.table.encode(mad, block);
    json["table"].push_back(data_of(mad));
  }
  return json;
}

FabricSnapshot::Entry load_entry(const Json& json) {
  FabricSnapshot::Entry entry{json.at("name"), json.at("switch"),
                              kAnswers.parse("answer", json.at("answer").get<std::string>())};
  entry.joined = json.at("joined");
  const Mad setting = mad_with(json.at("setting"));
  if (entry.is_switch) {
    entry.state.switches = decode_switch_setting(setting);
  } else {
    entry.state.adapters = decode_adapter_setting(setting);
  }
  for (unsigned block = 0; const Json& data : json.at("table")) {
    entry.state.table.decode(mad_with(data, block++));
  }
  return entry;
}

Guid load_guid(const std::string& text) { return Guid{to_unsigned(text, 16).value_or(0)}; }

std::string text_at(const Json& json, const char* key) { return json.at(key).get<std::string>(); }

Json store(const LiveFile& file) {
  Json json{{"path", file.path.string()},
            {"mode", file.access.mode},
            {"owner", file.access.owner},
            {"group", file.access.group}};
  if (file.bytes) json["bytes"] = hex(*file.bytes);
  return json;
}

LiveFile load_file(const Json& json) {
  return {text_at(json, "path"),
          json.contains("bytes") ? std::optional(unhex(text_at(json, "bytes"))) : std::nullopt,
          {json.at("mode"), json.at("owner"), json.at("group")}};
}

Journal load_journal(const Json& json) {
  Journal journal{.results = text_at(json, "results"),
                  .job_variable = text_at(json, "job_variable"),
                  .port = {.number = json.at("port"), .guid = load_guid(json.at("guid"))},
                  .base_config = unhex(text_at(json, "base_config")),
                  .timeout = Seconds(json.at("timeout").get<double>()),
                  .by_policy = json.value("by_policy", false),
                  .whole = json.at("whole")};
  text_at(json, "device").copy(journal.port.device.data(), journal.port.device.size() - 1);
  if (json.contains("opensm")) journal.opensm = text_at(json, "opensm");
  if (json.contains("config")) {
    const Json& config = json.at("config");
    journal.files = SiteFiles{load_file(config)};
    for (const Json& file : json.value("files", Json::array())) {
      journal.files->others.emplace(text_at(file, "target"), load_file(file));
    }
    journal.swapped = config.at("swapped");
    // A journal of release 1.0.0 may name the units of all ports.
    journal.commands = SiteCommands{.restart = config.at("restart"),
                                    .directory = text_at(config, "directory"),
                                    .timeout = journal.timeout}
                           .for_port(format_guid(journal.port.guid));
  }
  for (const auto& [guid, entry] : json.at("ports").items()) {
    journal.snapshot.ports.emplace(load_guid(guid), load_entry(entry));
  }
  return journal;
}

}  // namespace

void Journal::save(const Path& file) const {
  Json json{{"ibccsweep_journal", kVersion},
            {"results", results.string()},
            {"job_variable", job_variable},
            {"device", port.device.data()},
            {"port", port.number},
            {"guid", format_guid(port.guid)},
            {"base_config", hex(base_config)},
            {"timeout", timeout.count()},
            {"by_policy", by_policy},
            {"whole", whole},
            {"ports", Json::object()}};
  if (opensm) json["opensm"] = opensm->string();
  if (files) {
    json["config"] = store(files->config);
    json["config"].update({{"restart", commands.restart},
                           {"swapped", swapped},
                           {"directory", commands.directory.string()}});
    for (const auto& [target, other] : files->others) {
      json["files"].emplace_back(store(other))["target"] = target;
    }
  }
  for (const auto& [guid, entry] : snapshot.ports) json["ports"][format_guid(guid)] = store(entry);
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
