#include "formats/config_file.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "support/process/diff.hpp"

namespace ibccsweep {
namespace {

/// OpenSM ignores `M_KEY`, and a key in a comment, but they may be real keys all the same.
Redactor redactor_of(std::string_view bytes) {
  Redactor redactor;
  for (const std::string_view line : words(bytes, "\r\n")) {
    const auto parts = words(line, " \t\"'=:#");
    if (parts.size() > 1 && is_secret_option(parts[0])) redactor.learn(parts[1]);
  }
  return redactor;
}

void end_line(std::string& text, std::string_view line_break) {
  if (!text.empty() && !text.ends_with('\n')) text += line_break;
}

/// The comment of the line that `option` replaces stays beside it, or above it if there is no room.
void append_option(std::string& text, const Option& option, std::string_view replaced,
                   std::string_view line_break) {
  const std::size_t end = replaced.find_last_not_of("\r\n") + 1;
  const std::string_view ending = replaced.empty() ? line_break : replaced.substr(end);
  const std::size_t hash = replaced.find('#');
  std::string_view comment;
  if (hash != std::string_view::npos) {
    comment = replaced.substr(0, end).substr(replaced.find_last_not_of(" \t", hash - 1) + 1);
  }
  if (option.key.size() + 1 + option.value.size() + comment.size() > kMaxConfigLine) {
    text.append(trim(std::exchange(comment, {})).substr(0, kMaxConfigLine)).append(line_break);
  }
  text.append(option.key).append(" ").append(option.value).append(comment).append(ending);
}

}  // namespace

bool is_same_place(const std::filesystem::path& one, const std::filesystem::path& other) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code failure;
    const auto found = weakly_canonical(absolute(path, failure), failure);
    return (failure ? path : found) / "";
  };
  return resolved(one) == resolved(other);
}

std::filesystem::path ConfigFile::path() const { return source_ ? source_->path() : ""; }

Strings ConfigFile::cc_faults() const {
  Strings faults;
  for (std::size_t i = 0; i < warnings_.size(); ++i) {
    const auto entry = find(warned_options_[i]);
    if (is_about_cc(warned_options_[i]) && (!entry || entry->is_misread)) {
      faults.push_back(warnings_[i]);
    }
  }
  return faults;
}

bool ConfigFile::is_something_else() const {
  return !settings_.empty() && std::ranges::none_of(settings_, [](const auto& setting) {
    return is_known_option(lower(replace_all(setting.first, kByteOrderMark, "")));
  });
}

std::optional<ConfigFile::Entry> ConfigFile::find(std::string_view key) const {
  const auto setting = settings_.find(key);
  if (setting == settings_.end() || !setting->second.is_accepted) return std::nullopt;
  return setting->second.entry;
}

std::optional<std::string> ConfigFile::meaning_of(std::string_view key) const {
  const auto entry = find(key);
  return entry ? std::optional(entry->meaning) : std::nullopt;
}

std::uint64_t ConfigFile::number(std::string_view key, std::uint64_t otherwise) const {
  const auto entry = find(key);
  if (!entry) return otherwise;
  char* end = nullptr;
  const std::uint64_t value = std::strtoull(entry->meaning.c_str(), &end, 0);
  return *end == '\0' ? value : otherwise;
}

Options ConfigFile::options() const {
  std::multimap<std::size_t, Option> by_line;
  for (const auto& [key, setting] : settings_) {
    by_line.emplace(setting.line, Option{key, setting.entry.value});
  }
  Options options;
  for (auto& [line, option] : by_line) options.push_back(std::move(option));
  return options;
}

Strings ConfigFile::options_unlike(const ConfigFile& other) const {
  std::set<std::string> keys;
  for (const ConfigFile* config : {this, &other}) {
    for (const auto& [key, setting] : config->settings_) {
      if (meaning_of(key) != other.meaning_of(key)) keys.insert(key);
    }
  }
  return {keys.begin(), keys.end()};
}

Strings ConfigFile::paths() const {
  Strings found;
  for (const Option& option : options()) {
    if (option.value.starts_with('/')) found.push_back(option.value);
  }
  return found;
}

bool ConfigFile::names(const std::filesystem::path& path) const {
  return std::ranges::any_of(paths(),
                             [&](const std::string& named) { return is_same_place(named, path); });
}

std::string_view ConfigFile::line_break() const {
  return !lines_.empty() && lines_.front().bytes.ends_with("\r\n") ? "\r\n" : "\n";
}

std::string ConfigFile::with(const Options& changes) const {
  std::vector<const Option*> changed(lines_.size());
  for (const Option& change : changes) {
    const auto found = settings_.find(change.key);
    if (found == settings_.end()) {
      changed.push_back(&change);
      continue;
    }
    const auto& [entry, is_accepted, line, last_line] = found->second;
    // Reading a table is slow, so one with another number of entries counts as a change unread.
    const bool is_set_already =
        is_accepted && !entry.is_misread &&
        std::ranges::count(entry.meaning, ',') == std::ranges::count(change.value, ',') &&
        entry.meaning ==
            read_as_opensm(split(change.key, ' ').front(), change.value, kNvidiaOpenSm).meaning;
    if (!lines_[last_line].hides_option) {
      changed[last_line] = is_set_already ? nullptr : &change;
    } else if (!is_set_already) {
      changed.push_back(&change);  // The later line wins.
    }
  }

  std::string text;
  text.reserve(changed.size() * 64);
  for (std::size_t i = 0; i < changed.size(); ++i) {
    const std::string_view bytes = i < lines_.size() ? lines_[i].bytes : "";
    if (changed[i] == nullptr) {
      text += bytes;
    } else {
      end_line(text, line_break());
      append_option(text, *changed[i], bytes, line_break());
    }
  }
  return text;
}

std::string ConfigFile::with_lines_of(const ConfigFile& other, const Strings& keys) const {
  std::vector<const Line*> theirs;
  for (const Line& line : other.lines_) {
    if (contains(keys, line.key)) theirs.push_back(&line);
  }
  std::string text;
  const auto append = [&](const Line& line) {
    end_line(text, line_break());
    text += line.bytes;
  };
  for (const Line& line : lines_) {
    if (!contains(keys, line.key)) {
      append(line);
    } else if (const auto same = std::ranges::find(theirs, line.key, &Line::key);
               same != theirs.end()) {
      append(**same);
      theirs.erase(same);
    }
  }
  for (const Line* line : theirs) append(*line);
  // Adding an option also adds the line break that `other` may lack at its end.
  return text == other.bytes().append(line_break()) ? other.bytes() : text;
}

Redactor ConfigFile::redactor() const { return redactor_of(bytes()); }

ConfigFile ConfigFile::redacted() const {
  const Redactor redact = redactor();
  std::string text;
  for (const Line& line : lines_) {
    text += is_secret_option(line.key) ? fmt::format("# {} {}{}", line.key, kRedacted, line_break())
                                       : redact(line.bytes);
  }
  ConfigFile safe;
  safe.read_lines(make_source(path(), text));
  return safe;
}

std::optional<ConfigFile> try_parse_config(std::string_view bytes) {
  try {
    return ConfigFile(make_source("the config", bytes));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string changed_config_lines(std::string_view before, std::string_view after) {
  const Redactor redact = redactor_of(fmt::format("{}\n{}", before, after));
  return changed_lines(redact(before), redact(after));
}

}  // namespace ibccsweep
