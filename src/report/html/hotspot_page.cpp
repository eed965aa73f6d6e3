

#include "report/html/page.hpp"
#include "report/html/plain_page.hpp"
#include "report/wording.hpp"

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
             {"aria-label", "The ports that wait for " + port_name(report, tree.root)}})) {
    draw(tree.root, 0);
    svg_.append_attribute("width").set_value((depth_ + 1) * kColumn);
    svg_.append_attribute("height").set_value(rows_ * kRow);
  }

 private:
  static constexpr unsigned kColumn = 340;
  static constexpr unsigned kBox = 300;
  static constexpr unsigned kRow = 48;
  static constexpr std::size_t kMostBranches = 12;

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
                shortened(title, 30));
    add_element(group, "text", {{"x", "8"}, {"y", "34"}, {"font-size", "12"}}, detail);
    depth_ = std::max(depth_, depth);
  }

  void draw(PortRef port, unsigned depth) {
    const unsigned row = rows_;
    const bool is_host = !report_.topology.nodes[port.node].is_switch();
    const char* colour = is_host ? "#f4f6f8" : "#ffe2a8";
    box(depth, row, depth == 0 ? "#ffb3a7" : colour, port_name(report_, port),
        fmt::format("{}{}, {}", depth == 0 ? "root: " : "", rate_of(report_, port),
                    waiting_of(report_, port)));
    std::vector<PortRef> branches;
    for (const auto& victim : tree_.victims) {
      if (victim.waits_for == port) branches.push_back(victim.port);
    }
    for (std::size_t i = 0; i < std::min(branches.size(), kMostBranches + 1); ++i) {
      const unsigned left = (depth * kColumn) + kBox + 1;
      add_element(svg_, "path",
                  {{"d", fmt::format("M{} {}h20V{}H{}", left, (row * kRow) + 21,
                                     (rows_ * kRow) + 21, (depth + 1) * kColumn)},
                   {"fill", "none"},
                   {"stroke", "#57606a"}});
      if (i < kMostBranches) {
        draw(branches[i], depth + 1);
      } else {
        box(depth + 1, rows_++, "#fff", fmt::format("and {} more", branches.size() - i), "");
      }
    }
    if (branches.empty()) ++rows_;
  }

  const HotspotReport& report_;
  const CongestionTree& tree_;
  pugi::xml_node svg_;
  unsigned rows_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

std::string to_html(const HotspotReport& report) {
  const pugi::xml_document document;
  const auto body = add_element(document.root(), "body");
  add_element(body, "h1", {}, "Hotspots");
  add_element(body, "p", {{"class", "verdict"}}, verdict_of(report));
  for (const CongestionTree& tree : report.congestion.trees) {
    const auto section = add_element(body, "section");
    add_element(section, "h2", {},
                fmt::format("{} to {}: {}", port_name(report, tree.root),
                            report.names[report.peer(tree.root).node],
                            CongestionTree::kCauses[tree.cause]));
    add_element(section, "p", {{"class", "quiet"}},
                "Packets flow from right to left. Each port waits for the one on its left.");
    const TreePicture picture(
        report, tree, add_element(section, "div", {{"class", "scroll"}, {"tabindex", "0"}}));
  }
  for (const std::string& note : report.notes) add_element(body, "p", {{"class", "quiet"}}, note);

  return plain_page("Hotspots", "page.css", document);
}

}  // namespace ibccsweep
