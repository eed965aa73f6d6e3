#include "formats/config_file.hpp"

#include <algorithm>
#include <cstdlib>

#include "formats/options.hpp"
#include "support/number.hpp"

namespace ibccsweep {
namespace {

bool is_known(std::string_view key) {
  const std::string_view name = split(key, ' ').front();
  return option_type(name) || holds_cc_setting(name);
}

/// Removes the first word from `text`.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

std::optional<Dialect> dialect_of(const SourceFile& source) {
  std::optional<Dialect> dialect;
  for (std::string_view line : source.lines()) {
    line = trim(line);
    const std::string key = lower(take_word(line));
    const auto only = option_type(key).value_or(OptionType()).only;
    // A file that has been carried over to NVIDIA's OpenSM keeps upstream's lines.
    if (contains(nvidia::kCcOptions, key)) return only;
    if (only == Dialect::upstream || holds_cc_setting(key)) dialect = Dialect::upstream;
  }
  return dialect;
}

std::string_view unquote(std::string_view value) {
  const bool quoted = value.size() > 1 && contains(std::string_view("\"'"), value.front()) &&
                      value.back() == value.front();
  return quoted ? value.substr(1, value.size() - 2) : value;
}

/// A comment that does not fit beside the option goes above it.
void append_option(std::string& text, const Option& option, std::string_view comment) {
  if (option.key.size() + 1 + option.value.size() + comment.size() > kMaxConfigLine) {
    text.append(trim(std::exchange(comment, {}))).append("\n");
  }
  text.append(option.key).append(" ").append(option.value).append(comment);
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

ConfigFile::ConfigFile(const Source& source) : dialect_(dialect_of(*source)) {
  if (source->had_byte_order_mark()) {
    warn({source, 1}, "dropped the byte-order mark, which makes OpenSM misread the first line");
  }
  Strings unknown;
  Location first_unknown;
  for (int number = 0; const std::string_view text : source->lines()) {
    Line line = split_line(text);
    line.where = {source, ++number};
    repair_length(line);
    repair_spelling(line);
    if (!line.option.key.empty() && !is_known(line.option.key)) {
      if (unknown.empty()) first_unknown = line.where;
      unknown.push_back(printable(line.option.key.substr(0, 60)));
    }
    add(std::move(line));
  }
  if (!unknown.empty() && dialect_ != Dialect::nvidia) {  // which has hundreds that we do not know
    warn(first_unknown,
         fmt::format("kept {} that upstream OpenSM ignores: {}{}",
                     counted(unknown.size(), "unknown option"), join_some(unknown, 8),
                     unknown.size() == 1 ? did_you_mean(unknown[0], option_names()) : ""));
  }
}

ConfigFile::Line ConfigFile::split_line(std::string_view text) {
  const std::string_view code = text.substr(0, text.find('#'));
  std::string_view rest = trim(code);
  Line line{.text = std::string(text), .option = {std::string(take_word(rest))}};
  rest = unquote(rest);
  if (takes_service_level(lower(line.option.key))) {
    const std::string level(take_word(rest));
    line.option.key += fmt::format(" {}", std::strtoul(level.c_str(), nullptr, 0));
  }
  line.option.value = rest;
  if (code.size() < text.size()) line.comment = text.substr(code.find_last_not_of(" \t") + 1);
  return line;
}

void ConfigFile::add(Line line) {
  if (!line.option.key.empty()) {
    const auto [position, is_new] = positions_.try_emplace(line.option.key, lines_.size());
    if (!is_new) {
      Line& earlier = lines_[std::exchange(position->second, lines_.size())];
      if (earlier.option.value != line.option.value) {
        warn(line.where, fmt::format("{} is also set on line {}; kept this one, as OpenSM does",
                                     printable(line.option.key), earlier.where.line));
      }
      earlier = {.text = ("# " + earlier.text).substr(0, kMaxConfigLine)};
    }
  }
  lines_.push_back(std::move(line));
}

void ConfigFile::repair_length(Line& line) {
  if (line.text.size() <= kMaxConfigLine) return;
  const std::string code(trim(line.text.substr(0, line.text.find('#'))));
  // Every config that we write replaces the table; a campaign that inherits it checks it.
  if (code.size() > kMaxConfigLine && line.option.key != "cc_cct") {
    throw InputError(line.where,
                     fmt::format("this line has {} characters, and OpenSM cuts it after {}",
                                 code.size(), kMaxConfigLine));
  }
  const std::string_view comment = trim(line.comment);
  for (std::size_t at = 0; at < comment.size(); at += kMaxConfigLine - 2) {
    add({.text = fmt::format("{}{}", at == 0 ? "" : "# ", comment.substr(at, kMaxConfigLine - 2))});
  }
  if (!comment.empty()) {
    warn(line.where, "wrapped a long comment, whose end OpenSM would read as an option");
  }
  line.text = code;
  line.comment.clear();
}

void ConfigFile::repair_spelling(Line& line) {
  Option meant{lower(line.option.key), line.option.value};
  // Turning on a key that OpenSM has so far ignored could lock the site out of its own fabric.
  if (!is_known(meant.key) || (is_secret_option(meant.key) && meant.key != line.option.key)) return;
  const auto type = option_type(meant.key);
  if (type && type->kind == OptionType::Kind::flag && to_flag(meant.value) == true) {
    meant.value = "TRUE";
  }

  if (meant.key != line.option.key || meant.value != line.option.value) {
    warn(line.where,
         meant.key != line.option.key
             ? fmt::format("wrote {} as {}, or OpenSM would ignore it", line.option.key, meant.key)
             : fmt::format("wrote {} {} as TRUE, or OpenSM would read FALSE", meant.key,
                           line.option.value));
    line.option = std::move(meant);
    line.text.clear();
    append_option(line.text, line.option, line.comment);
  }
  if (!type) return;
  try {
    const auto& [key, value] = line.option;
    const Dialect likely = is_nvidia_value(key, value) ? Dialect::nvidia : Dialect::upstream;
    const std::string read = check_option(key, value, dialect_.value_or(likely));
    if (type->kind == OptionType::Kind::text && read != trim(line.option.value)) {
      throw InputError("OpenSM knows {} only as {}", line.option.value, read);
    }
  } catch (const InputError& error) {
    warn(line.where, is_secret_option(line.option.key)
                         ? fmt::format("{} is not a plain decimal or 0x number", line.option.key)
                         : fmt::format("{} (left as it is)", error.what()));
  }
}

void ConfigFile::warn(const Location& where, std::string_view message) {
  warnings_.push_back(where.prefix(Redactor()(message)));
}

std::optional<ConfigFile::Entry> ConfigFile::find(std::string_view key) const {
  const auto position = positions_.find(key);
  if (position == positions_.end()) return std::nullopt;
  const Line& line = lines_[position->second];
  return Entry{line.option.value, line.where};
}

std::uint64_t ConfigFile::key_value(std::string_view key) const {
  const auto entry = find(key);
  if (!entry) return 0;
  char* end = nullptr;
  const std::uint64_t value = std::strtoull(entry->value.c_str(), &end, 0);
  return *end == '\0' ? value : 0;
}

Options ConfigFile::options() const {
  Options options;
  for (const Line& line : lines_) {
    if (!line.option.key.empty()) options.push_back(line.option);
  }
  return options;
}

bool ConfigFile::is_something_else() const {
  return !positions_.empty() &&
         std::ranges::none_of(positions_, [](const auto& entry) { return is_known(entry.first); });
}

Strings ConfigFile::paths() const {
  Strings found;
  for (const Line& line : lines_) {
    if (line.option.value.starts_with('/')) found.push_back(line.option.value);
  }
  return found;
}

bool ConfigFile::names(const std::filesystem::path& path) const {
  return std::ranges::any_of(paths(),
                             [&](const std::string& named) { return is_same_place(named, path); });
}

std::string ConfigFile::with(const Options& changes) const {
  std::vector<const Option*> changed(lines_.size());
  for (const Option& change : changes) {
    if (const auto position = positions_.find(change.key); position != positions_.end()) {
      changed[position->second] = &change;
    } else {
      changed.push_back(&change);
    }
  }

  std::string text;
  text.reserve(changed.size() * 64);
  for (std::size_t i = 0; i < changed.size(); ++i) {
    if (changed[i] == nullptr) {
      text += lines_[i].text;
    } else {
      append_option(text, *changed[i], i < lines_.size() ? lines_[i].comment : std::string());
    }
    text += '\n';
  }
  return text;
}

ConfigFile ConfigFile::without(const Strings& keys) const {
  std::string text;
  for (const Line& line : lines_) {
    if (!contains(keys, line.option.key)) text += line.text + '\n';
  }
  return ConfigFile(make_source("the config", text));
}

Redactor ConfigFile::redactor() const {
  Redactor redactor;
  for (const Line& line : lines_) {
    if (is_secret_option(lower(line.option.key))) redactor.learn(line.option.value);
  }
  return redactor;
}

ConfigFile ConfigFile::redacted() const {
  const Redactor redact = redactor();
  ConfigFile safe;
  for (const Line& line : lines_) {
    const bool secret = is_secret_option(lower(line.option.key));
    safe.add(split_line(secret ? fmt::format("# {} {}", line.option.key, kRedacted)
                               : redact(line.text)));
  }
  return safe;
}

}  // namespace ibccsweep
