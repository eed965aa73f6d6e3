#include "campaign/definition.hpp"

#include "formats/options.hpp"
#include "support/hash.hpp"
#include "support/template.hpp"

namespace ibccsweep {

SideFiles render_files(const Definition& definition, const Values& parameters) {
  const Lookup lookup = [&](const std::string& name) { return find_in(parameters, name); };
  SideFiles files;
  for (auto entry = definition.lower_bound(std::string(kTemplatePrefix));
       entry != definition.end() && entry->first.starts_with(kTemplatePrefix); ++entry) {
    files.push_back(
        {entry->first.substr(kTemplatePrefix.size()), Template(entry->second).render(lookup)});
  }
  return files;
}

Definition base_definition(const ConfigFile& base) {
  Definition definition;
  for (const Option& option : base.redacted().options()) {
    if (is_cc_option(option.key) || !is_utf8(option.key)) continue;
    definition[std::string(kBasePrefix) + option.key] =
        is_utf8(option.value) ? option.value : digest(option.value);
  }
  return definition;
}

}  // namespace ibccsweep
