#include "campaign/starters/starter.hpp"

#include "support/assets/assets.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

/// Finds a bundled file by its name without the folder.
std::optional<std::string_view> bundled(const std::string& name) {
  for (const char* folder : {"configs/", "experiments/", "templates/"}) {
    if (const auto text = find_in(assets(), folder + name)) return text;
  }
  return std::nullopt;
}

}  // namespace

Strings Starter::names() {
  Strings names;
  for (const auto& [name, text] : assets()) {
    if (name.starts_with("experiments/") && name.ends_with(".yaml")) {
      names.push_back(Path(name).stem());
    }
  }
  return names;
}

Starter::Starter(const std::string& name) {
  const std::string stem = lower(Path(name).stem().native());
  if (!contains(names(), stem)) {
    throw InputError("there is no template \"{}\", and no dump of that name; choose one of {}{}",
                     printable(name), join(names(), ", "), did_you_mean(stem, names()));
  }
  const std::string_view text = bundled(stem + ".yaml").value();
  renamed_[stem + ".yaml"] = kCampaign;
  static const Pattern site(R"(\nsite: \.\./configs/(\S+))");
  if (const auto found = site.search(text)) renamed_[std::string(found->at(1))] = "site.yaml";
  add(stem + ".yaml", text);
}

void Starter::add(const std::string& name, std::string_view text) {
  static const Pattern folder(R"(\.\./(configs|templates)/)");
  std::string copy = folder.replace(std::string(text), "");
  for (const auto& [from, to] : renamed_) {
    copy = replace_all(copy, fmt::format(" {}", from), fmt::format(" {}", to));
  }
  if (!files_.emplace(find_in(renamed_, name).value_or(name), std::move(copy)).second) return;

  for (const auto word : words(text, " \n\"/,[]{}")) {
    const std::string other(word);
    if (const auto named = bundled(other)) add(other, *named);
  }
}

Strings Starter::write(const Path& directory) const {
  Strings names;
  for (const auto& [name, text] : files_) {
    const Path path = directory / name;
    if (exists(symlink_status(path)) && try_read_file(path) != text) {
      throw InputError("{} is in the way; move it, or pass -o with another directory",
                       path.lexically_normal().string());
    }
    names.push_back(name);
  }
  if (exists(directory) && !is_directory(directory)) {
    throw InputError("{} is not a directory", directory.string());
  }
  create_directories(directory);
  for (const auto& [name, text] : files_) {
    if (!exists(directory / name)) write_file(directory / name, text);
  }
  return names;
}

std::string Starter::next_steps() const {
  std::string steps;
  for (const auto line : split(files_.at(kCampaign), '\n')) {
    if (line.starts_with("#   ibccsweep ")) steps.append(line.substr(2)).append("\n");
  }
  return steps;
}

}  // namespace ibccsweep
