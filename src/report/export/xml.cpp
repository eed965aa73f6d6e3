#include <pugixml.hpp>

#include <sstream>

#include "report/export/exports.hpp"
#include "results/analysis/metrics.hpp"
#include "results/analysis/selection.hpp"
#include "results/analysis/timeline.hpp"

namespace ibccsweep {
namespace {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

void set_attributes(pugi::xml_node node, Attributes attributes) {
  for (const auto& [name, value] : attributes) {
    node.append_attribute(name).set_value(printable(value).c_str());
  }
}

pugi::xml_node element(pugi::xml_node parent, const char* tag, Attributes attributes = {}) {
  const pugi::xml_node node = parent.append_child(tag);
  set_attributes(node, attributes);
  return node;
}

void property(pugi::xml_node parent, const char* tag, const std::string& name,
              const std::string& value) {
  element(parent, tag, {{"name", name}, {"value", value}});
}

void add_provenance(pugi::xml_node parent, const char* tag, const Results& results) {
  property(parent, tag, "campaign", results.latest().name);
  property(parent, tag, "numbers", std::string(kNumberSources[source_of(results)]));
  if (results.is_simulated()) property(parent, tag, "notice", std::string(kModelNotice));
  if (results.had_stand_in()) property(parent, tag, "stand_in", std::string(kStandInNotice));
  if (results.lacks_verification()) property(parent, tag, "verified", "false");
}

std::string seconds_text(Seconds span) { return fmt::format("{:.6f}", span.count()); }

std::string xml_text(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "  ");
  return std::move(text).str();
}

class JunitSuite {
 public:
  JunitSuite(pugi::xml_node parent, const Results& results)
      : results_(results), node_(element(parent, "testsuite", {{"name", results.latest().name}})) {
    add_provenance(element(node_, "properties"), "property", results);
  }

  /// An attempt that was repeated later is marked as skipped, because `run` does not count it
  /// either.
  void add(const Trial& trial, bool is_last_attempt) {
    std::string name = trial.slot.full_label();
    if (!is_last_attempt) name += fmt::format(" (trial {})", trial.number);
    const pugi::xml_node node = add_case(name, trial.length());
    const std::string status(kStatuses[trial.status]);
    if (!is_last_attempt) {
      mark(node, "skipped", fmt::format("{}, and tried again: {}", status, trial.reason));
      return;
    }
    if (trial.status == Status::interrupted) {
      mark(node, "skipped", trial.reason);
    } else if (trial.status != Status::ok) {
      set_attributes(mark(node, trial.ran() ? "failure" : "error", trial.reason),
                     {{"type", status}});
    }
    const std::string figures(trim(headline(results_, trial)));
    if (!figures.empty()) element(node, "system-out").text().set(figures.c_str());
    for (const auto& [expression, met] : trial.expectations) {
      const pugi::xml_node check = add_case(fmt::format("{}: {}", name, expression), Seconds(0));
      if (!met) mark(check, "failure", fmt::format("expected {}; got {}", expression, figures));
    }
  }

  void finish() {
    const auto count = [&](const char* tag) { return std::to_string(counts_[tag]); };
    set_attributes(node_, {{"tests", count("testcase")},
                           {"failures", count("failure")},
                           {"errors", count("error")},
                           {"skipped", count("skipped")},
                           {"time", seconds_text(time_)}});
  }

 private:
  pugi::xml_node add_case(const std::string& name, Seconds time) {
    ++counts_["testcase"];
    time_ += time;
    return element(
        node_, "testcase",
        {{"classname", results_.latest().name}, {"name", name}, {"time", seconds_text(time)}});
  }

  pugi::xml_node mark(pugi::xml_node test_case, const char* outcome, const std::string& message) {
    ++counts_[outcome];
    return element(test_case, outcome, {{"message", message}});
  }

  const Results& results_;
  pugi::xml_node node_;
  std::map<std::string, std::size_t> counts_;
  Seconds time_{0};
};

void add_task(pugi::xml_node parent, const Timeline::Task& task, const Timeline::Kind& kind) {
  const pugi::xml_node node = element(parent, "node_statistics");
  // The name has a dash so that it cannot clash with the name of a workload.
  const std::string type = task.kind == 0 ? "apply-settings" : kind.name;
  property(node, "node_property", "id", fmt::format("{}.{}", task.trial->number, type));
  property(node, "node_property", "type", type);
  property(node, "node_property", "start_time", seconds_text(task.start));
  property(node, "node_property", "end_time", seconds_text(task.end));
  std::size_t hosts = 0;
  for (const Timeline::Range& range : kind.hosts) hosts += range.count;
  const pugi::xml_node configuration = element(node, "configuration");
  property(configuration, "conf_property", "cluster_id", "0");
  property(configuration, "conf_property", "host_nb", std::to_string(hosts));
  const pugi::xml_node list = element(configuration, "host_lists");
  for (const auto& [first, count] : kind.hosts) {
    element(list, "hosts", {{"start", std::to_string(first)}, {"nb", std::to_string(count)}});
  }
}

}  // namespace

std::string to_junit(const Results& results) {
  pugi::xml_document document;
  JunitSuite suite(document.append_child("testsuites"), results);
  const auto earlier = results.earlier_attempts();
  for (const Trial& trial : results.trials) {
    suite.add(trial, !earlier.contains(&trial));
  }
  suite.finish();
  return xml_text(document);
}

std::string to_jedule(const Results& results) {
  const Timeline timeline(results);
  pugi::xml_document document;
  const pugi::xml_node root = document.append_child("grid_schedule");
  const pugi::xml_node meta = element(root, "meta_info");
  add_provenance(meta, "meta", results);
  if (!timeline.tasks.empty()) property(meta, "meta", "started", format_timestamp(timeline.origin));
  property(meta, "meta", "hosts", join(timeline.hosts, ","));
  const pugi::xml_node grid = element(root, "grid_info");
  property(grid, "info", "nb_clusters", "1");
  element(element(grid, "clusters"), "cluster",
          {{"id", "0"}, {"hosts", std::to_string(timeline.hosts.size())}, {"first_host", "0"}});
  const pugi::xml_node tasks = element(root, "node_infos");
  for (const Timeline::Task& task : timeline.tasks) {
    add_task(tasks, task, timeline.kinds[task.kind]);
  }
  return xml_text(document);
}

}  // namespace ibccsweep
