#include "support/error.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"
#include "support/value.hpp"
#include "topology/routes.hpp"

namespace ibccsweep {
namespace {

class RouteReader {
 public:
  explicit RouteReader(const Topology& topology) : topology_(topology) {
    routes_.tables.resize(topology.nodes.size());
    for (const PortRef ref : topology.end_ports()) {
      const Node& node = topology.nodes[ref.node];
      if (node.is_switch()) switches_.emplace(node.guid, ref.node);
      ports_.emplace(topology.port(ref).guid, ref);
    }
  }

  void read(const Source& source) {
    here_ = {source, 0, 1};
    bool any = false;
    const std::string text = replace_all(source->text(), "\t", " ");
    for (const auto raw_line : split(text, '\n')) {
      ++here_.line;
      const auto line = trim(raw_line);
      if (line.starts_with("Unicast lids")) {
        open_table(line);
        any = true;
      } else if (table_ && line.starts_with("0x")) {
        add_entry(line);
      } else if (table_ && line.ends_with("lids dumped")) {
        close_table(line);
      } else if (table_ && line.find("iberror") != std::string_view::npos) {
        throw InputError(here_,
                         "the dump of this table failed with an iberror; take the dump again");
      }
    }
    require_closed();
    if (!any) {
      throw InputError(Location{source},
                       "the file has no forwarding table; give the output of ibroute or dump_fts, "
                       "or OpenSM's opensm-lfts.dump");
    }
  }

  Routes finish() && {
    // The topology may be older than the tables, so its LIDs are used only where they have none.
    for (const PortRef ref : topology_.end_ports()) {
      const Lid lid = topology_.port(ref).lid;
      if (!owners_.contains(raw(lid))) routes_.lids.emplace(ref, lid);
    }
    return std::move(routes_);
  }

 private:
  void require_closed() const {
    if (table_) throw InputError(opened_at_, "this table is cut off before its `lids dumped` line");
  }

  void open_table(std::string_view line) {
    static const Pattern heading(R"(\bguid (0x[0-9a-fA-F]+))");
    require_closed();
    const auto match = heading.search(line);
    const Guid guid{match ? to_unsigned(match->at(1), 16).value_or(0) : 0};
    table_ = find_in(switches_, guid);
    if (!table_) {
      throw InputError(
          here_, fmt::format("the topology has no switch {}; is this table from another fabric?",
                             format_guid(guid)));
    }
    if (!routes_.tables[*table_].empty()) {
      throw InputError(here_,
                       "this switch has a table already; give each switch's table only once");
    }
    routes_.tables[*table_].assign(1, Routes::kNoRoute);
    opened_at_ = here_;
    entries_ = 0;
  }

  /// `0x0003 016 : (Channel Adapter portguid 0x0002c9030002a0cf: 'node1 HCA-1')`
  void add_entry(std::string_view line) {
    constexpr std::string_view kBeforeGuid = "portguid ";
    const auto fields = words(line.substr(0, 32));
    const auto lid = to_unsigned(fields[0], 16);
    const auto port = fields.size() > 1 ? to_unsigned(fields[1]) : std::nullopt;
    if (!lid || !port || *lid > kHighestLid || *port > Routes::kNoRoute) {
      throw InputError(here_, "expected a unicast LID and a port, as in 0x0003 016");
    }
    auto& table = routes_.tables[table_.value_or(0)];
    if (table.size() <= *lid) table.resize(*lid + 1, Routes::kNoRoute);
    table[*lid] = static_cast<std::uint8_t>(*port);
    ++entries_;

    const std::size_t at = line.find(kBeforeGuid);
    if (at == std::string_view::npos) return;
    const auto guid = to_unsigned(line.substr(at + kBeforeGuid.size(), 18), 16);
    if (!guid) return;
    const auto [owner, is_new] = owners_.emplace(*lid, *guid);
    if (owner->second != *guid) {
      throw InputError(here_,
                       "another table has this LID for another port, so the LIDs changed between "
                       "the dumps; take all dumps at one time");
    }
    // With LMC a port has several LIDs, of which flows use the first.
    if (const auto ref = is_new ? find_in(ports_, Guid{*guid}) : std::nullopt) {
      Lid& known = routes_.lids.emplace(*ref, static_cast<Lid>(*lid)).first->second;
      known = std::min(known, static_cast<Lid>(*lid));
    }
  }

  /// The count is checked only after `valid`: OpenSM's closing line has the highest LID instead.
  void close_table(std::string_view line) {
    const auto fields = words(line);
    if (fields[1] == "valid" && to_unsigned(fields[0]) != entries_) {
      throw InputError(here_,
                       fmt::format("the table above has {}, but this line gives another count",
                                   counted(entries_, "entry", "entries")));
    }
    table_.reset();
  }

  const Topology& topology_;
  std::map<Guid, std::size_t> switches_;
  std::map<Guid, PortRef> ports_;
  std::map<std::uint64_t, std::uint64_t> owners_;  ///< from LID to port GUID
  Routes routes_;

  Location here_;
  Location opened_at_;
  std::optional<std::size_t> table_;
  std::uint64_t entries_ = 0;
};

}  // namespace

Routes read_route_dumps(const Topology& topology, const std::vector<Source>& dumps) {
  RouteReader reader(topology);
  for (const Source& dump : dumps) reader.read(dump);
  return std::move(reader).finish();
}

}  // namespace ibccsweep
