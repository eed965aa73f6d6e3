#include <set>

#include "report/html/page_details.hpp"
#include "results/analysis/point_setup.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kMostConfigs = 5000;
/// The bytes that the page has for the lines in which the points' copies of one file differ.
constexpr std::size_t kRoomForFile = 600'000;

/// The copies that the points have of one file. Each is kept as its changes to the first.
class FileCopies {
 public:
  void add(std::string_view text) {
    if (bytes_ > kRoomForFile) return;
    const auto lines = split(text, '\n');
    if (copies_.empty()) first_.assign(lines.begin(), lines.end());
    Json& copy = copies_.emplace_back(Json::array({lines.size()}));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (i < first_.size() && first_[i] == lines[i]) continue;
      const auto [found, is_new] = places_.try_emplace(std::string(lines[i]), places_.size());
      if (is_new) bytes_ += size_in_page(changed_lines_.emplace_back(Redactor()(lines[i])));
      copy.insert(copy.end(), {i, found->second});
    }
    bytes_ += size_in_page(copy);
  }

  [[nodiscard]] Json finish(const Run& run, const SideFile& file) const {
    Json json{{"name", file.name()},
              {"target", file.target},
              {"first", Json::array()},
              {"changedLines", changed_lines_},
              {"copies", copies_}};
    for (const std::string& line : first_) json["first"].push_back(Redactor()(line));
    if (const auto path = recorded_base_value(run, file.target)) json["basePath"] = *path;
    if (const auto policy = find_in(run.definition, kBasePolicyKey);
        policy && !policy->empty() && file.target == mechanism_of(run).policy_option) {
      json["base"] = Redactor()(*policy);
    }
    return json;
  }

 private:
  Strings first_;
  std::unordered_map<std::string, std::size_t> places_;
  Json changed_lines_ = Json::array();
  Json copies_ = Json::array();
  std::size_t bytes_ = 0;
};

/// The best points come first, so that they are kept if the page has no room for all.
std::vector<const Standing*> points_with_config(const Run& run, const Standings& standings) {
  if (run.is_imported()) return {};
  std::vector<const Standing*> chosen = standings.ranked();
  const std::set<const Standing*> ranked(chosen.begin(), chosen.end());
  for (const auto& [point, standing] : standings.points) {
    if (!ranked.contains(&standing)) chosen.push_back(&standing);
  }
  chosen.resize(std::min(chosen.size(), kMostConfigs));
  return chosen;
}

}  // namespace

Json configs_of(const Run& run, const Standings& standings) {
  Json json{{"points", Json::array()}, {"options", Json::array()}, {"files", Json::array()}};
  Options options;
  SideFiles files;
  std::vector<Levels> values;
  std::vector<FileCopies> copies;
  for (const Standing* standing : points_with_config(run, standings)) {
    json["points"].push_back(standing->slot.point.value_or(0));
    const Setup setup = setup_of(run, standing->slot.axes);
    options = setup.options();
    files = setup.files();
    values.resize(options.size());
    copies.resize(files.size());
    for (std::size_t i = 0; i < options.size(); ++i) values[i].add(Value::word(options[i].value));
    for (std::size_t i = 0; i < files.size(); ++i) copies[i].add(files[i].text);
  }
  for (std::size_t i = 0; i < options.size(); ++i) {
    const auto base = recorded_base_value(run, options[i].key);
    values[i].store_in(json["options"].emplace_back(
        Json{{"name", options[i].key}, {"base", base ? Json(*base) : Json()}}));
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    json["files"].push_back(copies[i].finish(run, files[i]));
  }
  return json;
}

}  // namespace ibccsweep
