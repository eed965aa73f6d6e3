// Splits an opensm.conf into options as OpenSM's osm_subn_parse_conf_file does, and warns of every
// line that OpenSM then takes for something else than it seems to say.

#include <algorithm>
#include <cstdlib>

#include "formats/config_file.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

constexpr unsigned kLevelsInConfig = 16;

/// Removes the first word from `text`.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

const Dialect* dialect_of(const SourceFile& source) {
  const Dialect* dialect = nullptr;
  for (std::string_view line : source.lines()) {
    line = trim(line);
    const std::string key = lower(take_word(line));
    const Dialect* only = option_type(key).value_or(OptionType()).only;
    // A file that has been carried over to NVIDIA's OpenSM keeps upstream's lines.
    if (contains(nvidia::kCcOptions, key)) return only;
    if (only == &kUpstreamOpenSm || holds_cc_setting(key)) dialect = &kUpstreamOpenSm;
  }
  return dialect;
}

std::string_view unquote(std::string_view value) {
  const bool quoted = value.size() > 1 && contains(std::string_view("\"'"), value.front()) &&
                      value.back() == value.front();
  return quoted ? value.substr(1, value.size() - 2) : value;
}

/// The option that a word such as `Routing_Engine`, `qos=TRUE` or `qos:` was meant for.
std::optional<std::string> intended_name(std::string_view word) {
  static const Pattern letters("[a-z][a-z0-9_]*");
  const std::string plain = lower(word);
  const auto found = letters.search(plain);
  const std::string name(found ? found->front() : "");
  const bool is_meant = name != word && (is_known_option(name) || is_secret_option(name) ||
                                         name == "m_key_per_port" || name == "cc_key_enable");
  return is_meant ? std::optional(name) : std::nullopt;
}

/// The key of an option that takes an SL includes that SL, which is removed from `value`.
std::string key_with_level(std::string_view name, std::string_view& value) {
  if (!takes_service_level(name)) return std::string(name);
  const std::string level(take_word(value));
  return fmt::format("{} {}", name,
                     static_cast<std::uint8_t>(std::strtoul(level.c_str(), nullptr, 0)));
}

}  // namespace

ConfigFile::ConfigFile(const Source& source) {
  read_lines(source);
  for (int number = 0; const std::string_view line : source->lines()) {
    std::string_view code = trim(split(line, '#').front());
    const Location where{source, ++number};
    // An overlong cc_cct is allowed: it is common, and every config that we write replaces it.
    if (const std::size_t length = code.size();
        length > kMaxConfigLine && take_word(code) != "cc_cct") {
      throw InputError(
          where, fmt::format("this line has {} characters, and OpenSM cuts it after {}", length,
                             kMaxConfigLine));
    }
  }
}

void ConfigFile::read_lines(const Source& source) {
  source_ = source;
  dialect_ = dialect_of(*source);
  for (std::string_view rest = source->bytes(); !rest.empty();) {
    const std::string_view bytes = rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1);
    rest.remove_prefix(bytes.size());
    const Location where{source, static_cast<int>(lines_.size() + 1)};
    Line line{bytes, read_piece(bytes.substr(0, kMaxConfigLine), where)};
    if (contains(trim(bytes), '\r')) {
      warn(where, line.key,
           "OpenSM does not take a carriage return alone for a line break, so it reads what "
           "follows as a part of this line");
    } else if (!trim(bytes.substr(std::min(kMaxConfigLine, bytes.size()))).empty()) {
      warn(where, line.key,
           fmt::format(
               "OpenSM cuts this line after {} characters, and takes the rest for another line",
               kMaxConfigLine));
      if (line.key == "cc_cct") settings_.at(line.key).entry.is_misread = true;
    }
    for (std::size_t at = kMaxConfigLine; at < bytes.size(); at += kMaxConfigLine) {
      const std::string key = read_piece(bytes.substr(at, kMaxConfigLine), where);
      if (is_known_option(key)) {
        line.hides_option = true;
      } else if (const auto junk = settings_.find(key);
                 junk != settings_.end() && junk->second.line == lines_.size()) {
        settings_.erase(junk);
      }
    }
    lines_.push_back(std::move(line));
  }
  warn_of_unknown_options();
}

std::string ConfigFile::read_piece(std::string_view piece, const Location& where) {
  std::string_view rest = trim(split(piece, '#').front());
  const std::string_view name = take_word(rest);
  if (name.empty() || name == kByteOrderMark) return {};
  rest = unquote(rest);
  std::string key = key_with_level(name, rest);
  const std::string value(rest);

  const Dialect& likely = is_nvidia_value(name, value) ? kNvidiaOpenSm : kUpstreamOpenSm;
  OptionReading reading = read_as_opensm(name, value, dialect_ != nullptr ? *dialect_ : likely);
  if (key != name && std::stoul(key.substr(name.size())) >= kLevelsInConfig) {
    reading = {std::nullopt, "OpenSM ignores this line, because the SLs end at 15"};
  }
  if (!reading.complaint.empty()) warn(where, key, reading.complaint);
  if (const auto meant = intended_name(name)) {
    warn(where, key_with_level(*meant, rest),
         name.starts_with(kByteOrderMark)
             ? fmt::format("OpenSM ignores {} here, because the file starts with a byte-order mark",
                           *meant)
             : fmt::format("OpenSM ignores \"{}\", because it knows that option only as {}, "
                           "followed by a blank",
                           shortened(printable(name), 60), *meant));
  }

  Setting& setting = settings_[key];
  setting.last_line = lines_.size();
  if (setting.is_accepted && reading.meaning && reading.meaning != setting.entry.meaning &&
      is_known_option(name)) {
    warn(where, "",
         fmt::format("{} is also set on line {}, and OpenSM takes this later one", key,
                     setting.entry.where.line));
  }
  if (reading.meaning || !setting.is_accepted) {
    setting.entry = {value, reading.meaning.value_or(""), where, !reading.complaint.empty()};
    setting.is_accepted = reading.meaning.has_value();
    setting.line = lines_.size();
  }
  return key;
}

void ConfigFile::warn_of_unknown_options() {
  const Strings nvidia_names{nvidia::kSwitch, nvidia::kPolicyFile, "routing_engine"};
  const bool knows_all = dialect_ == nullptr || dialect_->has_known_options;
  Strings unknown;
  for (const Option& option : options()) {
    const std::string_view name = split(option.key, ' ').front();
    if (is_known_option(name) || intended_name(name)) continue;
    // NVIDIA's OpenSM has hundreds of options that we do not know, so only a near miss is named.
    if (knows_all || !did_you_mean(name, nvidia_names).empty()) {
      unknown.push_back(option.key);
    }
  }
  if (unknown.empty()) return;
  const Location where = settings_.at(unknown.front()).entry.where;
  for (std::string& name : unknown) name = shortened(printable(name), 60);
  warn(where, "",
       fmt::format("{} ignores {}: {}{}", knows_all ? "upstream OpenSM" : "OpenSM",
                   counted(unknown.size(), "unknown option"), join_some(unknown, 8),
                   unknown.size() == 1 ? did_you_mean(unknown[0], option_names()) : ""));
}

void ConfigFile::warn(const Location& where, std::string_view key, std::string_view message) {
  warnings_.push_back(where.prefix(Redactor()(message)));
  warned_options_.emplace_back(key);
}

}  // namespace ibccsweep
