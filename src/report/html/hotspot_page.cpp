

#include "report/hotspot_wording.hpp"
#include "report/html/page.hpp"
#include "report/html/plain_page.hpp"

namespace ibccsweep {
namespace {

/// The root is on the left, and each port to the right of the one that it waits for.
class TreePicture {
 public:
  TreePicture(const HotspotReport& report, const CongestionTree& tree, pugi::xml_node parent)
      : report_(report),
        tree_(tree),
        svg_(add_element(
            parent, "svg",
            {{"role", "img"},
             {"aria-label",
              "The ports that wait for " + port_name(report.topology, report.names, tree.root)}})) {
    draw(tree.root, tree.sample, 0);
    svg_.append_attribute("width").set_value((depth_ + 1) * kColumn);
    svg_.append_attribute("height").set_value(rows_ * kRow);
  }

 private:
  static constexpr unsigned kColumn = 290;
  static constexpr unsigned kBox = 250;
  static constexpr unsigned kRow = 48;
  static constexpr unsigned kMostRows = 16;
  static constexpr std::size_t kMostSingleHosts = 4;

  void box(unsigned depth, unsigned row, const char* colour, const std::string& title,
           const std::string& detail) {
    const auto group = add_element(
        svg_, "g", {{"transform", fmt::format("translate({} {})", depth * kColumn, row * kRow)}});
    add_element(group, "title", {}, title);
    add_element(group, "rect",
                {{"x", "1"},
                 {"y", "1"},
                 {"width", std::to_string(kBox)},
                 {"height", "40"},
                 {"rx", "5"},
                 {"fill", colour},
                 {"stroke", "#57606a"}});
    add_element(group, "text",
                {{"x", "8"}, {"y", "17"}, {"font-size", "13"}, {"font-weight", "bold"}},
                shortened(title, 28));
    add_element(group, "text", {{"x", "8"}, {"y", "34"}, {"font-size", "12"}}, detail);
    depth_ = std::max(depth_, depth);
  }

  void draw(PortRef port, const PortSample& sample, unsigned depth) {
    const unsigned row = rows_;
    const bool is_host = !report_.topology.nodes[port.node].is_switch();
    const char* colour = is_host ? "#f4f6f8" : "#ffe2a8";
    box(depth, row, depth == 0 ? "#ffb3a7" : colour,
        port_name(report_.topology, report_.names, port),
        fmt::format("{}{}, {}", depth == 0 ? "root: " : "", rate_of(sample), waiting_of(sample)));
    // Several hosts on one switch share a box.
    std::vector<const CongestionTree::Victim*> branches;
    std::vector<PortRef> hosts;
    for (const auto& victim : tree_.victims) {
      if (victim.waits_for != port) continue;
      branches.push_back(&victim);
      if (!is_of_switch(report_.topology, victim.port)) hosts.push_back(victim.port);
    }
    if (hosts.size() > kMostSingleHosts) {
      std::erase_if(branches, [&](const auto* victim) { return contains(hosts, victim->port); });
      link(depth, row);
      box(depth + 1, rows_++, "#f4f6f8", hostlist_of(report_.topology, hosts),
          counted(hosts.size(), "adapter") + " held up");
    }
    for (std::size_t i = 0; i < branches.size(); ++i) {
      link(depth, row);
      if (rows_ >= kMostRows) {
        box(depth + 1, rows_++, "#fff", fmt::format("and {} more", branches.size() - i), "");
        break;
      }
      draw(branches[i]->port, branches[i]->sample, depth + 1);
    }
    rows_ = std::max(rows_, row + 1);
  }

  /// Draws the line from a box to the next one that will be drawn to its right.
  void link(unsigned depth, unsigned row) {
    add_element(svg_, "path",
                {{"d", fmt::format("M{} {}h20V{}H{}", (depth * kColumn) + kBox + 1,
                                   (row * kRow) + 21, (rows_ * kRow) + 21, (depth + 1) * kColumn)},
                 {"fill", "none"},
                 {"stroke", "#57606a"}});
  }

  const HotspotReport& report_;
  const CongestionTree& tree_;
  pugi::xml_node svg_;
  unsigned rows_ = 0;
  unsigned depth_ = 0;
};

TextRows rows_of(const Table& table) {
  TextRows rows{table.columns};
  for (const auto& cells : table.rows) {
    std::ranges::transform(cells, std::back_inserter(rows.emplace_back()),
                           [](const Cell& cell) { return display(cell); });
  }
  return rows;
}

std::string title_of(const HotspotReport& report, const Episode& episode) {
  return fmt::format("{}, {}", describe_time(report, episode),
                     describe_place(report.topology, report.names, episode));
}

/// Each episode is a bar, whose height is the waiting in its worst reading.
void add_timeline(pugi::xml_node body, const HotspotReport& report) {
  constexpr double kHeight = 100;
  constexpr double kLowest = 8;
  add_element(body, "h2", {}, "Episodes");
  const auto svg = add_element(body, "svg",
                               {{"id", "timeline"},
                                {"height", format_number(kHeight)},
                                {"aria-label", "The episodes over time"}});
  const double highest =
      std::ranges::max(report.episodes, {}, &Episode::worst_waiting).worst_waiting;
  const auto percent = [&](Seconds span) {
    return fmt::format("{:.3f}%", 100 * span / report.length);
  };
  // A low bar is drawn after a high one, so that it can be chosen too.
  std::vector<std::size_t> order = report.worst_first();
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t i) { return report.episodes[i].worst_waiting; });
  for (const std::size_t place : order) {
    const Episode& episode = report.episodes[place];
    const double height = std::max(kHeight * episode.worst_waiting / highest, kLowest);
    const auto link =
        add_element(svg, "a", {{"href", fmt::format("#episode{}", place + 1)}, {"tabindex", "-1"}});
    add_element(link, "title", {}, title_of(report, episode));
    add_element(link, "rect",
                {{"x", percent(episode.start)},
                 {"width", percent(episode.end - episode.start)},
                 {"y", fmt::format("{:.0f}", kHeight - height)},
                 {"height", fmt::format("{:.0f}", height)}});
  }
  const auto ends = add_element(body, "p", {{"class", "ends quiet"}});
  add_element(ends, "span", {}, time_of_day(report, Seconds(0)));
  add_element(ends, "span", {}, time_of_day(report, report.length));
  add_element(
      body, "p", {{"class", "quiet"}},
      "The higher a bar, the more adapters were held up. Choose an episode to see its tree.");
  const auto list = add_element(body, "ol", {{"class", "episodes"}});
  for (std::size_t number = 0; const Episode& episode : report.episodes) {
    add_element(add_element(list, "li"), "a", {{"href", fmt::format("#episode{}", ++number)}},
                title_of(report, episode));
  }
}

void add_episode(pugi::xml_node body, const HotspotReport& report, std::size_t place,
                 bool has_picture) {
  constexpr std::size_t kMostTrees = 3;
  const Episode& episode = report.episodes[place];
  const auto section = add_element(
      body, "section", {{"class", "episode"}, {"id", fmt::format("episode{}", place + 1)}});
  add_element(section, "h2", {},
              fmt::format("Episode {}: {}", place + 1, describe_time(report, episode)));
  add_element(section, "p", {}, join(describe_episode(report, episode), " "));
  if (!has_picture || episode.trees.empty()) {
    add_element(section, "p", {{"class", "quiet"}}, "Only worse episodes have their trees drawn.");
    return;
  }
  add_element(section, "p", {{"class", "quiet"}},
              "This is its worst reading. Packets flow from right to left, and each port is held "
              "up by the one on its left.");
  for (std::size_t drawn = 0; const CongestionTree& tree : episode.trees) {
    if (drawn > 0 && (tree.victims.empty() || drawn == kMostTrees)) continue;
    ++drawn;
    const TreePicture picture(
        report, tree, add_element(section, "div", {{"class", "scroll"}, {"tabindex", "0"}}));
  }
}

}  // namespace

std::string to_html(const HotspotReport& report) {
  constexpr std::size_t kMostRows = 30;
  constexpr std::size_t kMostPictures = 100;
  const pugi::xml_document document;
  const auto body = add_element(document.root(), "body");
  add_element(body, "h1", {}, "Hotspots");
  add_element(body, "p", {{"id", "verdict"}}, verdict_of(report));
  if (report.change) {
    add_element(body, "p", {}, verdict_of(*report.change));
    add_table(body, "Since the earlier watch", "against",
              rows_of(table_of(*report.change, kMostRows)));
  }
  if (!report.episodes.empty()) add_timeline(body, report);
  const auto order = report.worst_first();
  for (std::size_t rank = order.size(); rank-- > 0;) {
    add_episode(body, report, order[rank], rank < kMostPictures);
  }
  add_table(body, "Jobs", "jobs", rows_of(table_of_jobs(report, kMostRows)));
  add_table(body, "Users", "users", rows_of(table_of_users(report, kMostRows)));
  if (!report.jobs.empty()) add_element(body, "p", {{"class", "quiet"}}, kWaitingLegend);
  for (const std::string& note : closing_notes(report)) {
    add_element(body, "p", {{"class", "quiet"}}, note);
  }
  return plain_page("Hotspots", {"board.css", "hotspots.css"}, document);
}

}  // namespace ibccsweep
