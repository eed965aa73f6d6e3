#include "campaign/file_reader.hpp"

#include "campaign/dialect.hpp"
#include "campaign/parameter_reader.hpp"

namespace ibccsweep {
namespace {

std::string read_option_target(const Yaml& entry, Campaign& campaign) {
  const std::string& option = entry.key();
  require_option(option, campaign);
  if (option.find("_file") == std::string::npos && option != "torus_config" &&
      option != "node_name_map_name") {
    throw InputError("{} does not name a file that OpenSM reads", option);
  }
  const auto [first, is_new] =
      campaign.places.emplace(std::string(kOptionPrefix) + option, entry.where());
  if (!is_new) {
    throw InputError(first->second, fmt::format("{} is also set by the site's files", option));
  }
  return option;
}

std::string read_target(const Yaml& entry, Campaign& campaign) {
  if (entry.key().find_first_of("/.") == std::string::npos)
    return read_option_target(entry, campaign);
  if (campaign.required_site().subnet_manager.control != Control::commands) {
    throw InputError(
        "only control: commands replaces a file in place; in place of this path, write the option "
        "that names the file, such as qos_policy_file");
  }
  const Path path = (campaign.site_directory() / entry.typed_key()).lexically_normal();
  if (!path.has_filename() || is_directory(path))
    throw InputError("{} is not a file", path.string());
  std::error_code ignored;
  if (equivalent(path, entry.path(), ignored)) {
    throw InputError("the template is the file that it would replace; copy it elsewhere");
  }
  return path;
}

void check_template(const Source& source, bool on_its_own, const Campaign& campaign) {
  // These are all that a baseline has, and all whose change restarts OpenSM.
  Strings known = campaign.parameter_names();
  std::erase_if(known, [](const std::string& name) { return find_parameter(name).has_value(); });
  const Redactor redact = campaign.base.redactor();
  for (int number = 0; const std::string_view line : source->lines()) {
    const Location where{source, ++number};
    if (redact(line) != line) {
      throw InputError(where.prefix("this line holds a key, and results would show it"));
    }
    if (!is_utf8(line)) throw InputError(where, "this text is not UTF-8; save the file as UTF-8");
    const Template text(line);
    for (const std::string& name : text.names()) {
      if (!name.starts_with(kVariablePrefix) && !name.starts_with(kOptionPrefix)) {
        throw InputError(where,
                         fmt::format("a template takes var_ and opensm_ parameters, not {}{}", name,
                                     did_you_mean(name, known)));
      }
      if (on_its_own || contains(known, name)) continue;
      throw InputError(where, fmt::format("the campaign has no {} under settings or sweep{}", name,
                                          did_you_mean(name, known)));
    }
  }
}

}  // namespace

void read_files(const Yaml& files, bool on_its_own, Campaign& campaign) {
  for (const Yaml& entry : files.entries()) {
    const Source source = entry.source();
    const SideFile file{entry.check_key([&] { return read_target(entry, campaign); }),
                        source->text()};
    if (std::ranges::count(campaign.templates, file.name(), &SideFile::name) > 0) {
      entry.fail_at_key(fmt::format("results would have two files called {}", file.name()));
    }
    check_template(source, on_its_own, campaign);
    campaign.templates.push_back(file);
  }
}

}  // namespace ibccsweep
