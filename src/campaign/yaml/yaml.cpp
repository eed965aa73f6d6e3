#include "campaign/yaml/yaml.hpp"

#include <algorithm>

#include "formats/options.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {

const std::string& Yaml::text() const {
  if (is_null()) fail("{} has no value", key_);
  if (is_map() && !children_.empty() && children_.front().is_null()) {
    fail("{} takes a single value; text that starts with {{ needs quotes", key_);
  }
  if (!is_scalar()) {
    fail("{} takes a single value here, not a {}", key_,
         is_list() ? "list" : "map; text with \": \" in it needs quotes");
  }
  return text_;
}

bool Yaml::flag() const {
  if (const auto value = to_flag(text())) return *value;
  fail("{} is true or false, not \"{}\"", key_, printable(text_));
}

std::uint64_t Yaml::integer(std::uint64_t min, std::uint64_t max) const {
  return check([&] { return parse_integer(key_, text(), min, max); });
}

Seconds Yaml::duration() const {
  const Seconds span = check([&] { return parse_duration(key_, text()); });
  if (span.count() <= 0) fail("{} must be longer than 0", key_);
  return span;
}

Path Yaml::path() const {
  if (text().empty()) fail("{} needs the name of a file", key_);
  return where_.file->directory() / text_;
}

Source Yaml::source() const {
  return check([&] { return load_source(path()); });
}

std::string Yaml::name() const {
  check([&] { check_name(lower(text())); });
  return lower(text_);
}

std::vector<Yaml> Yaml::items() const {
  if (is_null()) fail("{} has no value; write [] for an empty list", key_);
  std::vector<Yaml> items = is_list() ? children_ : std::vector{*this};
  for (Yaml& item : items) item.key_ = key_;
  return items;
}

Strings Yaml::texts() const {
  Strings texts;
  for (const Yaml& item : items()) texts.push_back(item.text());
  return texts;
}

std::vector<Yaml> Yaml::arguments() const {
  if (!is_list() || children_.empty()) {
    fail(
        "{} is a list of arguments, such as [program, --flag]; for a shell line, write [sh, -c, "
        "\"...\"]",
        key_);
  }
  return items();
}

const std::vector<Yaml>& Yaml::entries() const {
  if (!is_map() && !is_null()) {
    fail("{} takes keys with values, not {}", key_.empty() ? "the file" : key_,
         is_list() ? "a list" : "a single value");
  }
  return children_;
}

void Yaml::allow(std::string_view keys, std::string_view free_prefix) const {
  const auto known = words(keys);
  for (const Yaml& entry : entries()) {
    if (contains(known, entry.key_)) continue;
    if (!free_prefix.empty() && entry.key_.starts_with(free_prefix)) continue;
    const std::string hint = did_you_mean(entry.key_, {known.begin(), known.end()});
    entry.fail_at_key("unknown key \"{}\"{}", printable(entry.typed_key_),
                      hint.empty() ? "; here the keys are " + join(known, ", ") : hint);
  }
}

std::optional<Yaml> Yaml::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &Yaml::key_);
  if (found == children_.end()) return std::nullopt;
  return *found;
}

Yaml Yaml::at(std::string_view key) const {
  if (auto found = find(key)) return std::move(*found);
  fail("the key \"{}\" is missing{}{}", key, key_.empty() ? "" : " in ", key_);
}

void check_name(std::string_view text) {
  static const Pattern name("^[a-z][a-z0-9_]{0,63}$");
  if (name.search(text)) return;
  throw InputError(
      "\"{}\" cannot be a name: it must start with a letter, and go on with up to 63 letters, "
      "digits and _",
      printable(text));
}

}  // namespace ibccsweep
