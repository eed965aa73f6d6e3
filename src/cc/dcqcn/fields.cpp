#include "cc/dcqcn/fields.hpp"

#include <algorithm>
#include <set>

#include "cc/units.hpp"
#include "support/error.hpp"

namespace ibccsweep::dcqcn {
namespace {

using Kind = Parameter::Kind;

constexpr unsigned kLargestMark = 64U << 20;
constexpr std::string_view kMarkPrefix = "mark_";
constexpr unsigned kProfileBytes = 8;

struct Row {
  struct {
    std::string_view name;
    Kind kind;
    unsigned max;
    std::string_view fallback;
    std::string_view unit;
    std::string_view help;
  } text;
  Holder holder;
  Place place;
};

// In the order of a policy file. The places are those in the GPL and BSD headers of NVIDIA's OpenSM
// 5.24. NVIDIA's own defaults are not known; ours are the values of a real site's policy.
constexpr auto kRows = std::to_array<Row>({
    {{"enable_notify", Kind::flag, 1, "1", "",
      "whether a receiver answers a marked packet with a notification (CNP)"},
     Holder::adapter,
     {0, 1, 1, 7}},
    {{"enable_react", Kind::flag, 1, "1", "", "whether a sender slows down on a CNP"},
     Holder::adapter,
     {0, 1, 1, 6}},
    {{"enable_clamp_tgt_rate", Kind::flag, 1, "1", "",
      "whether each cut also lowers the target to the current rate"},
     Holder::reaction,
     {0, 1, 1, 7}},
    {{"enable_clamp_tgt_rate_after_time_inc", Kind::flag, 1, "1", "",
      "whether the first cut after an increase by the timer lowers the target to the current rate"},
     Holder::reaction,
     {0, 1, 1, 6}},
    {{"rpg_time_reset", Kind::microseconds, 131071, "300", "us",
      "the time between increases of the rate"},
     Holder::reaction,
     {4, 4, 17}},
    {{"rpg_byte_reset", Kind::integer, 524287, "32767", "64 bytes",
      "the data between increases of the rate"},
     Holder::reaction,
     {8, 4, 19}},
    {{"rpg_threshold", Kind::integer, 31, "1", "", "the increases in each phase of a recovery"},
     Holder::reaction,
     {15, 1, 5}},
    {{"rpg_max_rate", Kind::megabits, 524287, "0", "Mb/s",
      "a sender's highest rate; 0 for that of its link"},
     Holder::reaction,
     {16, 4, 19}},
    {{"rpg_ai_rate", Kind::megabits, 65535, "5", "Mb/s",
      "how much each increase raises the target rate in the additive phase"},
     Holder::reaction,
     {22, 2, 16}},
    {{"rpg_hai_rate", Kind::megabits, 65535, "50", "Mb/s",
      "how much each increase raises the target rate in the hyper phase"},
     Holder::reaction,
     {26, 2, 16}},
    {{"rpg_gd", Kind::integer, 15, "11", "", "a cut takes alpha / 2^rpg_gd of the rate"},
     Holder::reaction,
     {31, 1, 4}},
    {{"rpg_min_dec_fac", Kind::integer, 100, "50", "%",
      "the smallest share of the rate that one cut leaves"},
     Holder::reaction,
     {35, 1, 8}},
    {{"rpg_min_rate", Kind::megabits, 524287, "1", "Mb/s", "a sender's lowest rate"},
     Holder::reaction,
     {36, 4, 19}},
    {{"rate_to_set_on_first_cnp", Kind::megabits, 0xffffffff, "105000", "Mb/s",
      "the rate after the first CNP; 0 for that of the link"},
     Holder::reaction,
     {40, 4, 32}},
    {{"dce_tcp_g", Kind::integer, 1023, "1019", "1024ths", "how much of alpha each update keeps"},
     Holder::reaction,
     {46, 2, 10}},
    {{"dce_tcp_rtt", Kind::microseconds, 131071, "1", "us", "the time between updates of alpha"},
     Holder::reaction,
     {48, 4, 17}},
    {{"rate_reduce_monitor_period", Kind::microseconds, 0xffffffff, "64", "us",
      "the least time between cuts of the rate"},
     Holder::reaction,
     {52, 4, 32}},
    {{"initial_alpha_value", Kind::integer, 1023, "5", "1024ths", "alpha after the first CNP"},
     Holder::reaction,
     {58, 2, 10}},
    {{"min_time_between_cnps", Kind::microseconds, 65535, "4", "us",
      "the least time between the CNPs of one queue pair"},
     Holder::notification,
     {2, 2, 16}},
    {{"cnp_sl_mode", Kind::flag, 1, "1", "",
      "0 sends a CNP on the marked packet's SL, and 1 on cnp_sl"},
     Holder::notification,
     {5, 1, 1}},
    {{"cnp_sl", Kind::integer, 15, "0", "", "the SL of CNPs"}, Holder::notification, {7, 1, 4}},
    {{"enable", Kind::flag, 1, "1", "", "whether switches mark packets"},
     Holder::switches,
     {0, 1, 1}},
    {{"aqs_weight", Kind::integer, 255, "4", "",
      "a sample counts 2^-aqs_weight in a queue's average"},
     Holder::switches,
     {2, 1, 8}},
    {{"aqs_time", Kind::integer, 24, "10", "", "a queue is sampled every 64 * 2^aqs_time ns"},
     Holder::switches,
     {3, 1, 8}},
    {{"mode", Kind::flag, 1, "0", "",
      "0 if mark_min and mark_max are bytes, and 1 if percentages of a port's buffer"},
     Holder::profiles,
     {0, 1, 1, 7}},
    {{"mark_min", Kind::bytes, kLargestMark, "51200", "bytes",
      "the average queue at which marking starts"},
     Holder::profiles,
     {4, 4, 32}},
    {{"mark_max", Kind::bytes, kLargestMark, "409600", "bytes",
      "the average queue at which marking reaches mark_percent"},
     Holder::profiles,
     {8, 4, 20}},
    {{"mark_percent", Kind::integer, 100, "100", "%",
      "the share of packets that are marked at mark_max"},
     Holder::profiles,
     {8, 1, 7}},
});

constexpr auto kParameters = [] {
  std::array<Parameter, kRows.size()> all;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto& [name, kind, max, fallback, unit, help] = kRows.at(i).text;
    // The model's CNPs travel beside the packets, on no SL.
    all.at(i) = {.name = name,
                 .option = name,
                 .kind = kind,
                 .max = max,
                 .fallback = fallback,
                 .help = help,
                 .unit = unit,
                 .overflow = "a device cannot hold it"};
  }
  return all;
}();

std::vector<Field> make_fields() {
  std::vector<Field> all;
  for (std::size_t i = 0; i < kRows.size(); ++i) {
    const auto& [text, holder, place] = kRows.at(i);
    if (!text.name.starts_with(kMarkPrefix)) {
      all.push_back({std::string(text.name), &kParameters.at(i), holder, place, text.name});
      continue;
    }
    const std::string_view keyword = text.name.substr(kMarkPrefix.size());
    for (unsigned profile = 0; profile < kProfiles; ++profile) {
      all.push_back({fmt::format("profile{}_{}", profile + 1, keyword), &kParameters.at(i), holder,
                     place, keyword, profile});
      all.back().place.offset += kProfileBytes * profile;
    }
  }
  for (unsigned level = 0; level < kServiceLevels; ++level) {
    all.push_back({fmt::format("sl_profile_{}", level),
                   nullptr,
                   Holder::level_map,
                   {0, 4, 2, 30 - (2 * level)},
                   "sl_profiles",
                   level});
  }
  return all;
}

const Field& field_named(std::string_view name) {
  const auto found = std::ranges::find(fields(), name, &Field::name);
  if (found == fields().end()) throw std::logic_error("DCQCN has no field " + std::string(name));
  return *found;
}

}  // namespace

bool Field::can_hold(std::uint32_t value) const {
  return parameter != nullptr ? value <= parameter->max : value >= 1 && value <= kProfiles;
}

std::span<const Parameter> parameters() { return kParameters; }

std::span<const Field> fields() {
  static const std::vector<Field> all = make_fields();
  return all;
}

Settings::Number& Settings::operator[](std::string_view name) { return (*this)[field_named(name)]; }

std::uint32_t Settings::get(std::string_view name) const {
  const Field& field = field_named(name);
  if (const Number& known = (*this)[field]) return *known;
  return field.parameter != nullptr
             ? static_cast<std::uint32_t>(to_unsigned(field.parameter->fallback).value_or(0))
             : 1;
}

Values Settings::values() const {
  Values values;
  for (const Parameter& parameter : parameters()) {
    std::set<Number> found;
    for (const Field& field : fields()) {
      if (field.parameter == &parameter) found.insert((*this)[field]);
    }
    if (const Number only = found.size() == 1 ? *found.begin() : std::nullopt) {
      values.emplace(parameter.name, Value::of(*only));
    }
  }
  return values;
}

Settings common_part(std::span<const Settings> settings) {
  if (settings.empty()) return {};
  Settings common = settings.front();
  for (const Field& field : fields()) {
    const auto differs = [&](const Settings& other) { return other[field] != common[field]; };
    if (std::ranges::any_of(settings, differs)) common[field].reset();
  }
  return common;
}

}  // namespace ibccsweep::dcqcn
