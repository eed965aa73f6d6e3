#include "fabric/restore/site_keys.hpp"

#include "support/environment.hpp"
#include "support/files.hpp"

namespace ibccsweep {
namespace {

/// The option that keeps the config from telling the M_Keys that a Get needs, if there is one.
/// Below protection level 2, a port answers a Get with any key, and we send no subnet Set.
std::optional<std::string> option_for_m_key_file(const ConfigFile& config) {
  constexpr std::uint64_t kRandomKey = ~0ULL;
  // NVIDIA's OpenSM then forces level 2, whatever the file says.
  if (config.meaning_of("m_key_per_port") == "TRUE") return "m_key_per_port TRUE";
  if (config.number("m_key") == kRandomKey && config.number("m_key_protection_level") >= 2) {
    return "a random m_key";
  }
  return std::nullopt;
}

bool needs_cc_key_file(const ConfigFile& config, CcKeys cc) {
  return cc == CcKeys::needed && config.number("cc_key_enable") == 2;
}

/// UFM keeps the key files beside its opensm.conf, and not in OpenSM's usual cache.
Path directory_with(const char* file, const ConfigFile& config) {
  const auto chosen = environment_value("OSM_CACHE_DIR");
  const Path cache = chosen.value_or("/var/cache/opensm");
  const Path beside = absolute(config.path()).parent_path();
  return try_read_file(beside / file) && !(chosen && try_read_file(cache / file)) ? beside : cache;
}

}  // namespace

ManagementKeys keys_of(const ConfigFile& config) {
  return {config.number("m_key"), config.number("cc_key")};
}

std::optional<std::string> per_port_key_option(const ConfigFile& config, CcKeys cc) {
  if (auto option = option_for_m_key_file(config)) return option;
  return needs_cc_key_file(config, cc) ? std::optional("cc_key_enable 2") : std::nullopt;
}

ManagementKeys site_keys(const ConfigFile& config, CcKeys cc) {
  ManagementKeys keys = keys_of(config);
  const auto option = per_port_key_option(config, cc);
  if (!option) return keys;
  const bool has_cc_keys = needs_cc_key_file(config, cc);
  keys.files = {absolute(directory_with(has_cc_keys ? "guid2cckey" : "guid2mkey", config)),
                option_for_m_key_file(config).has_value(), has_cc_keys};
  try {
    keys.read_files();
  } catch (const InputError& error) {
    throw InputError(
        "with {}, each port has a key of its own, and we {}; run as root on the subnet manager's "
        "host, or set OSM_CACHE_DIR to the directory that holds that file",
        *option, error.what());
  }
  return keys;
}

}  // namespace ibccsweep
