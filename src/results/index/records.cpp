#include "results/index/records.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "results/index/trial_fields.hpp"

namespace ibccsweep {
namespace {

using Json = nlohmann::json;

void for_each_cell(std::derived_from<Occupation> auto& occupation, auto visit) {
  visit("workload", occupation.workload);
  visit("hosts", occupation.hosts);
  visit("alongside", occupation.alongside);
}

/// The space and the direction are not listed, because they need code of their own.
void for_each_stored_field(std::derived_from<Run> auto& run, auto visit) {
  using enum StoredField::Presence;
  visit({"name", required}, run.name);
  visit({"facts", required}, run.facts);
  visit({"campaign", required}, run.campaign_text);
  visit({"site", required}, run.site_text);
  visit({"definition", required}, run.definition);
  visit({"fixed", required}, run.fixed);
  visit({"metrics", required}, run.metrics);
  visit({"aliases", required}, run.aliases);
  visit({"planned_trials", required}, run.planned_trials);
  visit({"unsharded_trials", required}, run.unsharded_trials);
  visit({"base_cc", required}, run.base_cc);
  visit({"occupations"}, run.occupations);
  visit({"model_version"}, run.model_version);
}

template <typename Member>
concept ByName = std::same_as<Member, Values> || std::same_as<Member, MetricValues>;

template <typename Member>
concept List = std::same_as<Member, std::vector<typename Member::value_type>>;

template <typename Member>
concept Row = TableRow<Member> || std::same_as<Member, Occupation>;

/// A number whose text is not its shortest form, such as `1.10`, is stored as both.
Json store(const Value& value) {
  if (!value.number) return value.text;
  if (value.text == format_number(*value.number)) return *value.number;
  return Json::array({value.text, *value.number});
}

template <typename Member>
Json store(const Member& member) {
  Json json = ByName<Member> ? Json::object() : Json::array();
  if constexpr (ByName<Member>) {
    for (const auto& [name, value] : member) json[std::string(name)] = store(value);
  } else if constexpr (List<Member>) {
    for (const auto& item : member) json.push_back(store(item));
  } else if constexpr (Row<Member>) {
    for_each_cell(member, [&](auto /*name*/, const auto& cell) { json.push_back(store(cell)); });
    while (json.back().is_null()) json.erase(json.size() - 1);
  } else if constexpr (requires { member.has_value(); }) {
    json = member ? store(*member) : Json();
  } else {
    json = plain_value(member);
  }
  return json;
}

/// The library would turn -1 or 1.5 into a count without complaint.
std::uint64_t load_count(const Json& json) {
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  const auto number = json.get<double>();
  if (number < 0 || number > 0x1p53 || number != std::floor(number)) throw Error("not a count");
  return static_cast<std::uint64_t>(number);
}

void load(const Json& json, Value& value) {
  if (json.is_array()) {
    value = {json.at(0).get<std::string>(), json.at(1).get<double>()};
  } else {
    value = json.is_string() ? Value::word(json.get<std::string>()) : Value::of(json.get<double>());
  }
}

void load(const Json& json, Values& values) {
  for (const auto& [name, item] : json.get_ref<const Json::object_t&>()) load(item, values[name]);
}

void load(const Json& json, MetricValues& metrics) {
  metrics.reserve(json.size());
  for (const auto& [name, item] : json.get_ref<const Json::object_t&>()) {
    metrics.set(name, item.get<double>());
  }
}

template <typename Member>
void load(const Json& json, Member& member) {
  if constexpr (List<Member>) {
    member.reserve(json.size());
    for (const Json& item : json.get_ref<const Json::array_t&>()) load(item, member.emplace_back());
  } else if constexpr (Row<Member>) {
    std::size_t place = 0;
    for_each_cell(member, [&](auto /*name*/, auto& cell) {
      // A cell that is missing counts as null, which only an optional one accepts.
      static const Json missing;
      load(place < json.size() ? json[place++] : missing, cell);
    });
  } else if constexpr (requires { member.has_value(); }) {
    if (!json.is_null()) load(json, member.emplace());
  } else if constexpr (std::is_enum_v<Member>) {
    member = words_for(member).parse("word", json.get_ref<const std::string&>());
  } else if constexpr (requires { member.count(); }) {
    member = Member(json.get<double>());
  } else if constexpr (std::unsigned_integral<Member> && !std::same_as<Member, bool>) {
    member = static_cast<Member>(load_count(json));
  } else {
    json.get_to(member);
  }
}

template <typename Member>
bool is_set(const Member& member) {
  if constexpr (std::ranges::range<Member>) {
    return !member.empty();
  } else {
    return member != Member();
  }
}

Json store_fields(const auto& owner) {
  Json json;
  for_each_stored_field(owner, [&](StoredField field, const auto& member) {
    if (field.presence == StoredField::Presence::required || is_set(member)) {
      json[std::string(field.name)] = store(member);
    }
  });
  return json;
}

void load_fields(const Json& json, auto& owner) {
  for_each_stored_field(owner, [&](StoredField field, auto& member) {
    if (const auto found = json.find(field.name); found != json.end()) {
      load(*found, member);
    } else if (field.presence == StoredField::Presence::required) {
      throw Error("the record has no {}", field.name);
    }
  });
}

Run load_run(const Json& json) {
  Run run;
  load_fields(json, run);
  std::vector<Axis> axes;
  for (const Json& stored : json.value("axes", Json::array())) {
    Axis& axis = axes.emplace_back(Axis{.sets_cc = stored.value("in_policy", false)});
    load(stored.at("name"), axis.name);
    load(stored.at("dimension"), axis.dimension);
    load(stored.at("values"), axis.values);
  }
  mark_cc_axes(axes);
  std::vector<Space::Coordinates> shapes;
  load(json.at("earlier_shapes"), shapes);
  run.space = Space(std::move(axes), std::move(shapes));
  run.direction = json.at("maximize").get<bool>() ? Direction::maximize : Direction::minimize;
  // Up to release 1.1.0, only the model's settings among the facts showed that a run was simulated.
  if (run.model_version == 0 && run.facts.contains("model")) run.model_version = 1;
  return run;
}

/// Up to release 1.1.0, an unsettled workload was only recorded as a warning with these words.
void convert_unsettled_warnings(Trial& trial) {
  constexpr std::string_view kEnding =
      ": the flows had not settled by the end of the simulated time; lengthen fabric.simulate";
  Strings others;
  for (const std::string& warning : trial.output_warnings) {
    if (warning.ends_with(kEnding)) {
      trial.unsettled.push_back(warning.substr(0, warning.size() - kEnding.size()));
    } else {
      others.push_back(warning);
    }
  }
  trial.output_warnings = std::move(others);
}

Trial load_trial(const Json& json) {
  Trial trial;
  load_fields(json, trial);
  if (trial.slot.point.has_value() == trial.slot.baseline.has_value()) {
    throw Error("a trial must be of either a point or a baseline");
  }
  convert_unsettled_warnings(trial);
  return trial;
}

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string header_record() { return to_line({{"ibccsweep_index", kIndexVersion}}); }

std::string to_record(const Run& run) {
  Json json = store_fields(run);
  for (const Axis& axis : run.space.axes()) {
    json["axes"].push_back(
        {{"name", axis.name}, {"dimension", axis.dimension}, {"values", store(axis.values)}});
    if (axis.sets_cc && !find_parameter(axis.name)) json["axes"].back()["in_policy"] = true;
  }
  json["earlier_shapes"] = run.space.earlier_shapes();
  json["maximize"] = run.direction == Direction::maximize;
  return to_line(json);
}

std::string to_record(const Trial& trial) { return to_line(store_fields(trial)); }

Record parse_record(const std::string& line) {
  const Json json = Json::parse(line);
  if (json.contains("trial")) return load_trial(json);
  if (json.contains("ibccsweep_index")) return LogHeader{load_count(json.at("ibccsweep_index"))};
  return load_run(json);
}

}  // namespace ibccsweep
