#include "operate/tune/directory.hpp"

#include "operate/campaign_run.hpp"
#include "results/index/index.hpp"
#include "support/hash.hpp"
#include "support/log.hpp"

namespace ibccsweep::tuning {
namespace {

[[noreturn]] void refuse(const Path& directory, std::string_view difference) {
  throw InputError("{} holds a tuning {}; give -o a new directory", directory.string(), difference);
}

/// What decides the answer, apart from the fabric: a line for the file, and words for its change.
std::vector<std::pair<std::string, std::string>> terms_of(const TuneRequest& request,
                                                          const TunedFabric& fabric) {
  Strings hosts;
  for (const HostGroup& leaf : fabric.roles().leaves) {
    for (const HostRoles::Host& host : leaf) hosts.push_back(host.name);
  }
  std::string traffic;
  for (const Scenario& scenario : fabric.scenarios(fabric.builder())) {
    for (const FlowGroup& group : scenario.flows) traffic += scenario.name + group.text();
  }
  return {{fmt::format("mechanism {}", fabric.mechanism().name), "of another mechanism"},
          {"hosts " + digest(join(hosts, ",")), "of another fabric, or of other hosts"},
          {fmt::format("tolerate {:.6g}", request.tolerance), "with another --tolerate"},
          {fmt::format("budget {}", request.budget_for(fabric)), "with another --budget"},
          {"cc_options " + digest(fabric.present_settings()),
           "that started from other CC settings or QoS options than opensm.conf has now"},
          {"against " + digest(join(request.fabric.against, "\n")),
           "with another --against, or by an earlier release"},
          {"traffic " + digest(traffic), "with another --traffic or --storage"}};
}

}  // namespace

void require_free_directory(const Path& directory) {
  require_room_for_results(directory, {});
  if (!exists(directory / TunedFabric::kSiteFile) && exists(directory) && !is_empty(directory)) {
    throw InputError("{} is in the way; give -o a new directory, or one that tune has made",
                     directory.string());
  }
}

void claim_directory(const TuneRequest& request, const TunedFabric& fabric) {
  const Path& directory = request.directory;
  if (fabric.mechanism().has_policy_file()) {
    require_room_for_results(directory / "cc-acts", {fabric.mechanism().policy_file()});
  }
  const auto earlier = try_read_file(directory / kRequestFile);
  std::string text;
  for (const auto& [line, difference] : terms_of(request, fabric)) {
    if (earlier && !contains(split(*earlier, '\n'), line)) refuse(directory, difference);
    text += line + '\n';
  }
  const bool is_resumed = exists(directory / TunedFabric::kSiteFile);
  create_directories(directory);
  for (const auto& [name, bytes] : fabric.files()) {
    if (!is_resumed) replace_file(directory / name, bytes);
    if (!fabric.changes_hardware()) require_same(directory, directory / name, bytes);
  }

  if (!earlier) replace_file(directory / kRequestFile, text);
}

void write_stage(const Path& directory, const std::string& name, const std::string& text) {
  const auto found = try_read_file(directory / name).value_or(text);
  // A check that takes on more candidates rewrites a file that its results have recorded.
  if (found != text &&
      !(has_results(directory) && read_results(directory).latest().campaign_text == found)) {
    const Path kept = directory / fmt::format("{}.edited-{}", name, digest(found).substr(0, 8));
    rename(directory / name, kept);
    log::warning("`tune` writes {} itself; your version is kept as {}", name, kept.string());
  }
  create_directories(directory);
  replace_file(directory / name, text);
}

std::vector<Path> write_unless_edited(const PointConfig::Rendered& config) {
  std::vector<Path> edited;
  for (const auto& [path, text] : config.files) {
    const auto found = try_read_file(path);
    if (!found) replace_file(path, text, config.access());
    if (found && found != text) edited.push_back(path);
  }
  return edited;
}

void require_same(const Path& directory, const Path& file, const std::string& text) {
  if (try_read_file(file).value_or(text) != text) {
    refuse(directory, "of another fabric, from another --base, or by another release");
  }
}

}  // namespace ibccsweep::tuning
