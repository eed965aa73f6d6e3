#include "fabric/restore/site_keys.hpp"

#include "support/environment.hpp"
#include "support/files.hpp"

namespace ibccsweep {
namespace {

constexpr const char* kPerPortMKeys = "m_key_per_port TRUE";
constexpr const char* kPerPortCcKeys = "cc_key_enable 2";

/// Below protection level 2 a port answers a Get with any key, and we send no subnet Set.
bool needs_port_m_keys(const ConfigFile& config) {
  const auto entry = config.find("m_key_per_port");
  return entry && entry->value == "TRUE" && config.key_value("m_key_protection_level") >= 2;
}

bool needs_port_cc_keys(const ConfigFile& config, CcKeys cc) {
  return cc == CcKeys::needed && config.key_value("cc_key_enable") == 2;
}

Source cache_file(std::string_view name, std::string_view option) {
  try {
    return load_source(Path(environment_value("OSM_CACHE_DIR").value_or("/var/cache/opensm")) /
                       name);
  } catch (const InputError& error) {
    throw InputError(
        "with {}, each port has a key of its own, and we {}; run as root on the subnet manager's "
        "host, or set OSM_CACHE_DIR to the directory that holds that file",
        option, error.what());
  }
}

}  // namespace

ManagementKeys keys_of(const ConfigFile& config) {
  return {config.key_value("m_key"), config.key_value("cc_key")};
}

std::optional<std::string> per_port_key_option(const ConfigFile& config, CcKeys cc) {
  if (needs_port_m_keys(config)) return kPerPortMKeys;
  if (needs_port_cc_keys(config, cc)) return kPerPortCcKeys;
  return std::nullopt;
}

ManagementKeys site_keys(const ConfigFile& config, CcKeys cc) {
  ManagementKeys keys = keys_of(config);
  if (needs_port_m_keys(config)) {
    keys.port_m_keys = read_key_file(cache_file("guid2mkey", kPerPortMKeys));
    keys.neighbors = read_neighbor_file(cache_file("neighbors", kPerPortMKeys));
  }
  if (needs_port_cc_keys(config, cc)) {
    keys.port_cc_keys = read_key_file(cache_file("guid2cckey", kPerPortCcKeys));
  }
  return keys;
}

}  // namespace ibccsweep
