#include "formats/side_file.hpp"

#include "support/hash.hpp"

namespace ibccsweep {

std::string SideFile::name() const {
  return has_option() ? replace_all(target, "_file", "") + ".conf"
                      : Path(target).filename().string();
}

std::string stem_of_side_files(const Path& config) {
  return (config.extension() == ".conf" ? Path(config).replace_extension() : config).string() + '.';
}

bool names_rendered_file(const Option& option) {
  return names_input_file(option.key) && option.value.ends_with('.' + SideFile{option.key}.name());
}

std::string digest_of_side_file(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::string code;
  for (const std::string_view line : words(text, "\r\n")) {
    const std::string squeezed = join(words(split(line, '#').front()), "");
    if (!squeezed.empty()) code += squeezed + '\n';
  }
  return digest(code);
}

Source load_policy(const Path& path) {
  Source policy = load_source(path);
  if (digest_of_side_file(policy->text()) == digest_of_side_file("")) {
    throw InputError("the policy {} is empty, perhaps because a copy has failed", path.string());
  }
  return policy;
}

std::optional<Path> file_named_by(const ConfigFile& config, std::string_view option) {
  const auto entry = config.find(option);
  if (!entry || entry->value == "(null)" || entry->value.empty()) return std::nullopt;
  return entry->where.file->directory() / entry->value;
}

Options with_files(Options changes, const SideFiles& files, const std::string& prefix) {
  for (const SideFile& file : files) {
    if (!file.has_option()) continue;
    const Path path = std::filesystem::absolute(prefix + file.name()).lexically_normal();
    changes.push_back({file.target, check_option(file.target, path.native(), kUpstreamOpenSm)});
  }
  return changes;
}

}  // namespace ibccsweep
