#include "campaign/yaml/readers.hpp"
#include "cc/curve.hpp"
#include "support/pattern.hpp"
#include "topology/link_rate.hpp"

namespace ibccsweep {
namespace {

/// Entries separated by commas, blanks or lines. Comments and a leading `cc_cct` are allowed, so
/// that a line cut from opensm.conf serves.
CongestionTable read_table_file(const Source& source) {
  std::string entries;
  for (int number = 0; const std::string_view line : source->lines()) {
    located({source, ++number}, [&] {
      for (const auto word : words(split(line, '#').front(), ", \t")) {
        if (word != "cc_cct") entries += TableEntry::parse(word).text() + ',';
      }
    });
  }
  return CongestionTable::parse(entries);
}

double read_min_rate(const Yaml& yaml) {
  std::string_view text = trim(yaml.text());
  const bool percent = text.ends_with('%');
  if (percent) text.remove_suffix(1);
  const double rate =
      yaml.check([&] { return parse_number("min_rate", text); }) / (percent ? 100 : 1);
  if (rate <= 0 || rate >= 1) {
    yaml.fail("min_rate is a share of the link, above 0% and below 100%, such as 5%");
  }
  return rate;
}

/// Returns the delay of a curve's last entry, in packet times.
double read_longest_delay(const Yaml& yaml) {
  const auto floor = yaml.find("min_rate");
  if (floor.has_value() == yaml.find("max_delay").has_value()) {
    yaml.fail(
        "a curve needs either min_rate, such as 5%, or max_delay with link, such as 20us and "
        "4xEDR");
  }
  if (floor) return delay_for_rate(read_min_rate(*floor));

  if (!yaml.find("link")) {
    yaml.fail(
        "max_delay needs link, such as 4xEDR: a table counts in packet times, which depend on it");
  }
  const Yaml link = yaml.at("link");
  const Gbps rate = link.check([&] { return LinkRate::parse(link.text()); }).gbps();
  const auto mtu = yaml.find("mtu");
  const std::uint64_t bytes = mtu ? mtu->integer(256, 4096) : 4096;
  return rate.bytes_in(yaml.at("max_delay").duration()) / static_cast<double>(bytes);
}

CongestionTable read_definition(const Yaml& yaml) {
  yaml.allow("name entries file curve min_rate max_delay link mtu length");
  if (const auto entries = yaml.find("entries")) {
    yaml.allow("name entries");
    return entries->check([&] { return CongestionTable::parse(join(entries->texts(), ",")); });
  }
  if (const auto file = yaml.find("file")) {
    yaml.allow("name file");
    return file->check([&] { return read_table_file(file->source()); });
  }
  if (!yaml.find("curve")) yaml.fail("a table needs one of entries, file and curve");
  const auto length = yaml.find("length");
  return yaml.check([&] {
    return curve_table(
        yaml.at("curve").choice(kCurves), read_longest_delay(yaml),
        length ? length->integer(2, CongestionTable::kMaxEntries) : CongestionTable::kMaxEntries);
  });
}

}  // namespace

std::string read_table(const Yaml& yaml, TableSet& tables) {
  if (!yaml.is_map()) {
    const std::string name = lower(trim(yaml.text()));
    if (const auto preset = preset_table(name)) return tables.emplace(name, *preset).first->first;
    yaml.fail("cct is one of {}, or a map with name and one of entries, file and curve{}",
              join(preset_table_names(), ", "), did_you_mean(name, preset_table_names()));
  }

  static const Pattern allowed("^[a-z][a-z0-9_.-]{0,63}$");
  const CongestionTable table = read_definition(yaml);
  const Yaml label = yaml.at("name");
  std::string name = lower(label.text());
  if (!allowed.search(name)) {
    label.fail("a table's name starts with a letter, and goes on with letters, digits and _ . -");
  }
  const bool reserved = preset_table(name) || name == "base" || name == "current";
  if (reserved || tables.emplace(name, table).first->second != table) {
    label.fail(
        "another table is called \"{}\", and the results tell tables apart by name; choose another",
        name);
  }
  return name;
}

}  // namespace ibccsweep
