#include <set>

#include "cc/dcqcn/attributes.hpp"
#include "cc/dcqcn/parts.hpp"

namespace ibccsweep::dcqcn {
namespace {

/// By Holder.
constexpr std::array<std::string_view, 6> kSections{
    "CC_HCA_GENERAL_SETTINGS",    "CC_HCA_RP_PARAMETERS",     "CC_HCA_NP_PARAMETERS",
    "CC_SWITCH_GENERAL_SETTINGS", "CC_PORT_PROFILE_SETTINGS", "CC_SL_MAPPING_SETTINGS"};

/// The headings that a field's column may have.
Strings headings_of(const Field& field) {
  if (field.name == "enable") return {"en"};
  if (field.name == "rate_reduce_monitor_period") {
    return {"rate_reduce_mionitor_period", field.name};  // ibdiagnet 2.13 has this typo
  }
  if (field.name.starts_with("enable_")) {
    return {replace_all(field.name, "enable_", "en_"), replace_all(field.name, "enable_", "")};
  }
  return {field.name};
}

/// Undoes what a spreadsheet may have done to a line of ibdiagnet's. The sections that we read hold
/// only numbers, so no quote, semicolon or tab can be part of a value.
std::string comma_separated(std::string_view line) {
  std::string plain = replace_all(line, "\"", "");
  std::ranges::replace_if(plain, [](char c) { return c == ';' || c == '\t'; }, ',');
  return std::string(trim(std::string_view(plain).substr(0, plain.find_last_not_of(", ") + 1)));
}

/// One row, under its section's headings.
class DumpRow {
 public:
  DumpRow(const Strings& headings, std::string_view line, Location where)
      : headings_(headings), cells_(split(line, ',')), where_(std::move(where)) {
    if (cells_.size() < headings.size()) {
      throw InputError(where_, fmt::format("this row has {} of {} columns; is the file cut off?",
                                           cells_.size(), headings.size()));
    }
    if (cells_.size() > headings.size()) {
      throw InputError(
          where_,
          fmt::format("this row has {} values for {} columns; is there a comma within a number?",
                      cells_.size(), headings.size()));
    }
  }

  [[nodiscard]] std::uint64_t number(const Strings& names, std::uint64_t max = UINT32_MAX) const {
    const auto heading = std::ranges::find_first_of(headings_, names);
    if (heading == headings_.end()) {
      throw InputError(where_, fmt::format("this section has no column {}", names.front()));
    }
    return located(where_, [&] {
      return parse_integer(*heading, trim(cells_[heading - headings_.begin()]), 0, max);
    });
  }

  [[nodiscard]] bool has(std::string_view cell) const { return contains(cells_, cell); }

  [[nodiscard]] AttributeData data(Holder holder) const {
    Settings settings;
    for (const Field& field : fields()) {
      if (field.holder == holder) {
        settings[field] = static_cast<std::uint32_t>(number(headings_of(field)));
      }
    }
    AttributeData data{};
    encode(settings, holder, data);
    return data;
  }

 private:
  const Strings& headings_;
  std::vector<std::string_view> cells_;
  Location where_;
};

/// The rows of one switch or adapter port.
struct DumpedRows {
  std::map<Holder, AttributeData> general;
  std::multimap<unsigned, AttributeData> profiles;  ///< by port, for each VL
  std::map<unsigned, AttributeData> level_maps;

  [[nodiscard]] std::optional<PortProtocol::Dumped> whole() const {
    PortProtocol::Dumped dumped;
    for (const auto& [holder, data] : general) dumped.state.push_back(data);
    if (!general.contains(Holder::switches)) {
      return general.size() == 3 ? std::optional(dumped) : std::nullopt;
    }
    for (const auto& [port, data] : profiles) {
      if (!level_maps.contains(port)) return std::nullopt;
      dumped.linked_ports.push_back(port);
      dumped.state.insert(dumped.state.end(), {data, level_maps.at(port)});
    }
    const bool is_whole =
        !profiles.empty() && std::ranges::all_of(level_maps, [&](const auto& map) {
          return profiles.contains(map.first);
        });
    return is_whole ? std::optional(dumped) : std::nullopt;
  }
};

void take_row(const DumpRow& row, Holder holder, const PortProtocol::IsLinked& is_linked,
              std::map<Guid, DumpedRows>& devices) {
  const Guid guid{row.number({is_on_switch(holder) ? "nodeguid" : "portguid"}, UINT64_MAX)};
  if (holder < Holder::profiles) {
    devices[guid].general[holder] = row.data(holder);
    return;
  }
  const auto port = static_cast<unsigned>(row.number({"portnum"}));
  if (!is_linked(guid, port)) return;
  if (holder == Holder::profiles) {
    devices[guid].profiles.emplace(port, row.data(holder));
  } else {
    devices[guid].level_maps[port] = row.data(holder);
  }
}

/// Calls `take` for each row of these sections, with the section's place among them.
void for_each_row(const Source& source, std::span<const std::string_view> sections,
                  const std::function<void(std::size_t, const DumpRow&)>& take) {
  auto section = sections.end();  // while within none that we read
  Strings headings;
  Location where{source};
  std::set<std::string_view> seen;
  for (const std::string_view text : source->lines()) {
    ++where.line;
    const std::string line = comma_separated(text);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with("START_")) {
      section = std::ranges::find(sections, line.substr(line.find('_') + 1));
      headings.clear();
      if (section != sections.end() && !seen.insert(*section).second) {
        throw InputError(where, "this section is also further up; were two dumps joined?");
      }
    } else if (line.starts_with("END_")) {
      section = sections.end();
    } else if (section == sections.end()) {
      continue;
    } else if (headings.empty()) {
      for (const auto heading : split(line, ',')) headings.push_back(lower(trim(heading)));
    } else {
      take(section - sections.begin(), DumpRow(headings, line, where));
    }
  }
  if (section != sections.end()) {
    throw InputError(where, fmt::format("the file ends within {}, so it is cut off", *section));
  }
}

}  // namespace

MarkCounters read_adapter_statistics(const Source& source) {
  constexpr std::array<std::string_view, 1> kStatistics{"CC_HCA_STATISTICS_QUERY"};
  MarkCounters counters;
  for_each_row(source, kStatistics, [&](std::size_t, const DumpRow& row) {
    // ibdiagnet writes this where it has no value.
    if (row.has("N/A")) return;
    counters[Guid{row.number({"portguid"}, UINT64_MAX)}] = {
        row.number({"marked_packets"}, UINT64_MAX), row.number({"cnp_handled"}, UINT64_MAX)};
  });
  if (counters.empty()) throw InputError("ibdiagnet's file has no counters in {}", kStatistics[0]);
  return counters;
}

std::map<Guid, PortProtocol::Dumped> read_db_csv(const Source& source,
                                                 const PortProtocol::IsLinked& is_linked) {
  std::map<Guid, DumpedRows> devices;
  for_each_row(source, kSections, [&](std::size_t section, const DumpRow& row) {
    take_row(row, static_cast<Holder>(section), is_linked, devices);
  });
  if (devices.empty()) {
    throw InputError(Location{source},
                     "the file has no CC settings; was ibdiagnet run with --congestion_control?");
  }

  std::map<Guid, PortProtocol::Dumped> ports;
  for (const auto& [guid, rows] : devices) {
    if (auto dumped = rows.whole()) ports.emplace(guid, std::move(*dumped));
  }
  return ports;
}

}  // namespace ibccsweep::dcqcn
