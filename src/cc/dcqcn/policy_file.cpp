#include "cc/dcqcn/policy_file.hpp"

#include <algorithm>
#include <set>

#include "cc/units.hpp"

namespace ibccsweep::dcqcn {
namespace {

constexpr std::string_view kStart = "_start";
constexpr std::string_view kEnd = "_end";
constexpr std::string_view kIndent = "        ";

std::string_view block_of(const Field& field) {
  if (!is_on_switch(field.holder)) return "ca_config";
  if (field.holder == Holder::switches) return "switch_config";
  if (field.holder == Holder::level_map) return "sl_config";
  return field.keyword == "mode" ? "profiles" : "profile";
}

/// The lines of one block, and for `profile` those of one of the three.
std::string lines_of(std::string_view block, const Settings& settings, unsigned profile = 0) {
  std::string text;
  for (const Field& field : fields()) {
    if (block_of(field) != block || field.ordinal != profile) continue;
    text += fmt::format("{}{}{}: {}\n", kIndent, block == "profile" ? kIndent : "", field.keyword,
                        settings.get(field.name));
  }
  return text;
}

/// `profiles` stands for that block and the two that put it to use.
std::string whole_block(std::string_view block, const Settings& settings) {
  if (block != "profiles") {
    return fmt::format("{0}_start\n{1}group: {2}\n{3}{0}_end\n", block, kIndent,
                       block == "ca_config" ? "ALL_CAS" : "ALL_SWITCHES",
                       lines_of(block, settings));
  }
  std::string text =
      fmt::format("profiles_start\n{}name: Profiles1\n{}", kIndent, lines_of(block, settings));
  for (unsigned profile = 0; profile < kProfiles; ++profile) {
    text += fmt::format("{0}profile_start\n{1}{0}profile_end\n", kIndent,
                        lines_of("profile", settings, profile));
  }
  Strings levels;
  for (unsigned level = 0; level < kServiceLevels; ++level) {
    levels.push_back(std::to_string(settings.get(fmt::format("sl_profile_{}", level))));
  }
  if (std::ranges::count(levels, levels[0]) == kServiceLevels) levels.resize(1);
  return text +
         fmt::format(
             "profiles_end\n\nsl_config_start\n{0}group: SWITCH_PORTS\n{0}sl_profiles: "
             "{1}\nsl_config_end\n\n"
             "vl_config_start\n{0}group: SWITCH_PORTS\n{0}vl_profiles: Profiles1\nvl_config_end\n",
             kIndent, join(levels, ","));
}

bool is_known_block(std::string_view name) {
  return contains(words("ca_config switch_config profiles profile sl_config vl_config"), name);
}

}  // namespace

PolicyFile::PolicyFile(const Source& source)
    : source_(source), lines_(split(source->text(), '\n')) {
  if (source->text().size() > kMaxBytes) {
    throw InputError(Location{source}, "this policy is larger than the limit of 1 MiB");
  }
  std::vector<std::size_t> open;
  for (std::size_t line = 0; line < lines_.size(); ++line) read_line(line, open);
  if (!open.empty()) {
    const Block& block = blocks_[open.back()];
    throw InputError(place(block.first_line),
                     fmt::format("this block has no {}{}; is the file cut off?", block.name, kEnd));
  }
  for (const Field& field : fields()) {
    for (const Block* block : blocks_for(field)) (void)number_in(*block, field);  // or throw
  }
}

Location PolicyFile::place(std::size_t line, std::size_t column) const {
  return {source_, static_cast<int>(line + 1), static_cast<int>(column + 1)};
}

void PolicyFile::read_line(std::size_t line, std::vector<std::size_t>& open) {
  const std::string_view code = trim(split(lines_[line], '#').front());
  if (code.empty()) return;
  const std::string word = words(code).size() == 1 && !contains(code, ':') ? lower(code) : "";
  const std::string_view keyword = trim(split(code, ':').front());
  if (std::ranges::any_of(keyword, [](char c) { return (c & 0x80) != 0; }) &&
      (open.empty() || is_known_block(blocks_[open.back()].name))) {
    throw InputError(place(line),
                     "this keyword has a character that is not ASCII, such as a no-break space "
                     "from a web page; type the line again");
  }
  const auto parent = open.empty() ? std::nullopt : std::optional(open.back());
  if (word.ends_with(kStart)) {
    open.push_back(blocks_.size());
    blocks_.push_back({word.substr(0, word.size() - kStart.size()), line, line, parent});
  } else if (!parent) {
    throw InputError(place(line),
                     "this line is in no block; a CC policy has blocks such as ca_config_start ... "
                     "ca_config_end");
  } else if (word.ends_with(kEnd)) {
    Block& block = blocks_[*parent];
    if (word != block.name + std::string(kEnd)) {
      throw InputError(place(line),
                       fmt::format("expected {}{}, for the block that starts on line {}",
                                   block.name, kEnd, block.first_line + 1));
    }
    block.last_line = line;
    open.pop_back();
  } else if (is_known_block(blocks_[*parent].name)) {
    add_entry(blocks_[*parent], line, code);
  }
}

void PolicyFile::add_entry(Block& block, std::size_t line, std::string_view code) {
  const std::size_t colon = code.find(':');
  const std::string_view value =
      colon == std::string_view::npos ? "" : trim(code.substr(colon + 1));
  if (value.empty()) throw InputError(place(line), "expected a keyword, a colon and a value");
  const std::string_view keyword = trim(code.substr(0, colon));
  if (keyword.find_first_of("\"' \t") != std::string_view::npos) {
    throw InputError(place(line), "a keyword is one word, without quotes");
  }
  const auto column = static_cast<std::size_t>(value.data() - lines_[line].data());
  const auto [first, is_new] =
      block.entries.emplace(lower(keyword), Entry{line, column, std::string(value)});
  if (!is_new) {
    throw InputError(
        place(line),
        fmt::format("{} is also set on line {}, and it is not known which one OpenSM takes",
                    first->first, first->second.line + 1));
  }
}

std::vector<const PolicyFile::Block*> PolicyFile::blocks_for(const Field& field) const {
  std::vector<const Block*> found;
  std::map<std::size_t, unsigned> profiles_so_far;  // by set
  for (const Block& block : blocks_) {
    if (block.name != block_of(field)) continue;
    const bool is_profile =
        block.name == "profile" && block.parent && blocks_[*block.parent].name == "profiles";
    if (is_profile ? profiles_so_far[*block.parent]++ == field.ordinal : !block.parent) {
      found.push_back(&block);
    }
  }
  return found;
}

Settings::Number PolicyFile::number_in(const Block& block, const Field& field) const {
  const auto entry = find_in(block.entries, field.keyword);
  if (!entry) return std::nullopt;
  return located(place(entry->line, entry->column), [&] {
    if (field.parameter != nullptr) {
      return static_cast<std::uint32_t>(
          parse_integer(field.keyword, entry->value, 0, field.parameter->max));
    }
    const auto levels = words(entry->value, ", \t");
    if (levels.size() != 1 && levels.size() != kServiceLevels) {
      throw InputError("sl_profiles takes one profile for all SLs, or 16; this has {}",
                       levels.size());
    }
    return static_cast<std::uint32_t>(
        parse_integer("the profile", levels[field.ordinal % levels.size()], 1, kProfiles));
  });
}

bool PolicyFile::is_in_use(const Block& block) const {
  const Block& set = block.parent ? blocks_[*block.parent] : block;
  return set.name != "profiles" || std::ranges::any_of(blocks_, [&](const Block& user) {
           return user.name == "vl_config" &&
                  contains(words(user.text_of("vl_profiles"), ", \t"), set.text_of("name"));
         });
}

Strings PolicyFile::unknown_words() const {
  std::set<std::string> unknown;
  for (const Block& block : blocks_) {
    if (!is_known_block(block.name)) unknown.insert(printable(block.name));
    for (const auto& [keyword, entry] : block.entries) {
      if (!contains(words("group name vl_profiles"), keyword) &&
          std::ranges::count(fields(), keyword, &Field::keyword) == 0) {
        unknown.insert(printable(keyword));
      }
    }
  }
  return {unknown.begin(), unknown.end()};
}

std::vector<std::pair<Settings::Number, Settings::Number>> PolicyFile::marking_ranges() const {
  std::vector<std::pair<Settings::Number, Settings::Number>> ranges;
  for (const Field& field : fields()) {
    if (field.keyword != "min") continue;
    const Field& upper = (&field)[kProfiles];
    for (const Block* block : blocks_for(field)) {
      ranges.emplace_back(number_in(*block, field), number_in(*block, upper));
    }
  }
  return ranges;
}

std::string PolicyFile::with(const Values& values) const {
  Strings lines(lines_.begin(), lines_.end());
  Settings wanted;
  std::set<std::string_view> missing_blocks;
  for (const Field& field : fields()) {
    const auto value =
        field.parameter != nullptr ? find_in(values, field.parameter->name) : std::nullopt;
    if (!value) continue;
    wanted[field] = static_cast<std::uint32_t>(value->number.value_or(0));
    const auto blocks = blocks_for(field);
    if (blocks.empty() && field.ordinal == 0) {
      missing_blocks.insert(field.holder == Holder::profiles ? "profiles" : block_of(field));
    }
    for (const Block* block : blocks) {
      if (const auto entry = find_in(block->entries, field.keyword); !entry) {
        const std::string_view last = lines_[block->last_line];
        lines[block->last_line].insert(
            0, fmt::format("{}{}{}: {}\n", last.substr(0, last.find_first_not_of(" \t")), kIndent,
                           field.keyword, value->text));
      } else if (number_in(*block, field) != wanted[field]) {
        lines[entry->line].replace(entry->column, entry->value.size(), value->text);
      }
    }
  }
  // Each line gets its own line break back.
  std::string_view rest = source_->bytes();
  std::string text(rest.starts_with(kByteOrderMark) ? kByteOrderMark : "");
  rest.remove_prefix(text.size());
  for (std::size_t line = 0; line < lines.size(); ++line) {
    rest.remove_prefix(lines_[line].size());
    const std::string_view line_break = rest.substr(0, rest.starts_with("\r\n") ? 2 : 1);
    rest.remove_prefix(line_break.size());
    text.append(replace_all(lines[line], "\n", line_break.empty() ? "\n" : line_break))
        .append(line_break);
  }
  for (const std::string_view block : missing_blocks) text += '\n' + whole_block(block, wanted);
  return text;
}

std::string PolicyFile::text_for(const Settings& settings) {
  return fmt::format("{}\n{}\n{}", whole_block("ca_config", settings),
                     whole_block("switch_config", settings), whole_block("profiles", settings));
}

}  // namespace ibccsweep::dcqcn
