#include "campaign/yaml/readers.hpp"

namespace ibccsweep {
namespace {

std::string read_option_target(const Yaml& entry, Campaign& campaign) {
  const std::string& option = entry.key();
  require_option(option, campaign);
  if (!names_input_file(option)) {
    throw InputError("{} does not name a file that OpenSM reads", option);
  }
  const auto [first, is_new] =
      campaign.sweep.places.emplace(std::string(kOptionPrefix) + option, entry.where());
  if (!is_new) {
    throw InputError(first->second, fmt::format("{} is also set by the site's files", option));
  }
  return option;
}

std::string read_target(const Yaml& entry, Campaign& campaign) {
  if (entry.key().find_first_of("/.") == std::string::npos) {
    return read_option_target(entry, campaign);
  }
  if (campaign.required_site().subnet_manager.control != Control::commands) {
    throw InputError(
        "only control: commands replaces a file in place; in place of this path, write the option "
        "that names the file, such as qos_policy_file");
  }
  const Path path = (campaign.site_directory() / entry.typed_key()).lexically_normal();
  if (!path.has_filename() || is_directory(path)) {
    throw InputError("{} is not a file", path.string());
  }
  std::error_code ignored;
  if (equivalent(path, entry.path(), ignored)) {
    throw InputError("the template is the file that it would replace; copy it elsewhere");
  }
  return path;
}

/// Without a `known` list, any `var_` or `opensm_` placeholder is allowed.
void check_placeholders(std::string_view code, const std::optional<Strings>& known) {
  if (!is_utf8(code)) throw InputError("this text is not UTF-8; save the file as UTF-8");
  const Template text(code);
  if (text.render([](const std::string&) { return std::nullopt; }).find("{{") !=
      std::string::npos) {
    throw InputError(
        "OpenSM would get these braces as they are, because a placeholder must be one name, as in "
        "{}",
        "{{var_sl}}");
  }
  for (const std::string& name : text.names()) {
    const std::string hint = did_you_mean(name, known.value_or(Strings()));
    if (!name.starts_with(kVariablePrefix) && !name.starts_with(kOptionPrefix)) {
      throw InputError("a template takes var_ and opensm_ parameters, not {}{}", name, hint);
    }
    if (known && !contains(*known, name)) {
      throw InputError("the campaign has no {} under settings or sweep{}", name, hint);
    }
  }
}

/// Returns a template's text without trailing blanks, and as UTF-8, which the index needs.
/// Placeholders in comments are not checked.
std::string read_policy(const Source& source, bool on_its_own, const Campaign& campaign) {
  // A template may not use CC parameters: a baseline has none, and changing one does not restart
  // OpenSM.
  Strings known = campaign.sweep.parameter_names();
  std::erase_if(known, [](const std::string& name) { return find_parameter(name).has_value(); });
  const Redactor redact = campaign.sweep.base.redactor();
  std::string text;
  for (int number = 0; std::string_view line : source->lines()) {
    const Location where{source, ++number};
    if (redact(line) != line) {
      throw InputError(
          where.prefix("this line holds a key of the base file, and the results would show that "
                       "secret; remove it"));
    }
    located(where, [&] {
      check_placeholders(split(line, '#').front(),
                         on_its_own ? std::nullopt : std::optional(known));
    });
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    text.append(is_utf8(line) ? line : printable(line)).append("\n");
  }
  return text;
}

}  // namespace

void read_files(const Yaml& files, bool on_its_own, Campaign& campaign) {
  for (const Yaml& entry : files.entries()) {
    SideFile file{entry.check_key([&] { return read_target(entry, campaign); })};
    if (std::ranges::count(campaign.sweep.templates, file.name(), &SideFile::name) > 0) {
      entry.fail_at_key("the results would have two files called {}; rename one", file.name());
    }
    file.text = read_policy(entry.source(), on_its_own, campaign);
    campaign.sweep.templates.push_back(std::move(file));
  }
}

}  // namespace ibccsweep
