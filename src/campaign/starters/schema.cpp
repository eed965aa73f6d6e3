#include "campaign/starters/schema.hpp"

#include <nlohmann/json.hpp>

#include "cc/registry/registry.hpp"
#include "support/assets/assets.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Parameter::Kind;

Json reference(std::string_view name) { return {{"$ref", fmt::format("#/$defs/{}", name)}}; }
Json any_of(const std::vector<Json>& choices) { return {{"anyOf", choices}}; }

Json one_value(const Parameter& parameter) {
  switch (parameter.kind) {
    case Kind::flag:
      return {{"enum", {0, 1, true, false}}};
    case Kind::bytes:
    case Kind::microseconds:
    case Kind::megabits:
    case Kind::integer:
    case Kind::timer:  // as text, it is quoted or has a unit
      return {{"type", {"integer", "string"}}, {"minimum", 0}, {"maximum", parameter.max}};
    case Kind::choice:
      return {{"enum", words(parameter.choices)}};
    case Kind::table:
      return any_of({{{"enum", preset_table_names()}}, reference("table")});
    default:
      return reference("texts");
  }
}

/// The keys of `settings`, or if `swept` of `sweep`.
Json parameter_map(bool swept) {
  const auto shape = [&](const Json& value, std::string_view help) {
    const Json item = any_of({value, reference("range")});
    Json result = swept ? any_of({item, {{"type", "array"}, {"items", item}}}) : value;
    result["description"] = help;
    return result;
  };
  Json map{{"description", swept ? "The axes" : "Parameters with a fixed value"},
           {"type", {"object", "null"}},
           {"additionalProperties", false}};
  for (const Mechanism* mechanism : mechanisms()) {
    for (const Parameter& parameter : mechanism->parameters) {
      const Json schema = shape(one_value(parameter),
                                fmt::format("{} (default {})", parameter.help, parameter.fallback));
      map["properties"][std::string(parameter.name)] = schema;
      map["patternProperties"][fmt::format("^({}|{}){}$", parameter.name, parameter.option,
                                           parameter.per_level ? "(_sl([0-9]|1[0-5]))?" : "")] =
          schema;
    }
  }
  map["patternProperties"]["^opensm_"] = shape(reference("scalar"), "An option of opensm.conf");
  map["patternProperties"]["^var_"] = shape(reference("scalar"), "A variable of your own");
  return map;
}

}  // namespace

std::string json_schema(FileKind kind) {
  Json definitions = Json::parse(assets().at("templates/schema-definitions.json"));
  definitions["format"] = {{"enum", format_names()}};
  for (const Mechanism* each : mechanisms()) definitions["mechanism"]["enum"].push_back(each->name);
  definitions["settings"] = parameter_map(false);
  definitions["sweep"] = parameter_map(true);
  const Json schema{{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                    {"title", fmt::format("An ibccsweep {}", kFileKinds[kind])},
                    {"allOf", {reference(kFileKinds[kind])}},
                    {"$defs", definitions}};
  return schema.dump(2) + '\n';
}

}  // namespace ibccsweep
