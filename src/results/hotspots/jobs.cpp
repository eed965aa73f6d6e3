#include "results/hotspots/jobs.hpp"

#include "support/error.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {
namespace {

/// Spreadsheets put quotes around a line or a field that has a comma.
std::string_view unquoted_field(std::string_view text) {
  text = trim(text);
  const bool is_quoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
  return is_quoted ? trim(text.substr(1, text.size() - 2)) : text;
}

bool is_heading(const RunningJob& job) {
  return contains(words("id jobid job_id job"), lower(job.name.id)) &&
         lower(job.name.user).starts_with("user");
}

}  // namespace

RunningJob RunningJob::parse(std::string_view text) {
  constexpr std::size_t kLongestField = 200;
  const auto fields = split(text, '|');
  if (fields.size() < 4 || unquoted_field(fields[0]).empty()) {
    throw InputError("a job is written as id|user|name|hostlist, such as 4711|alice|cfd|node[1-8]");
  }
  const auto as_text = [&](std::string_view field) {
    return shortened(printable(unquoted_field(field)), kLongestField);
  };
  RunningJob job{{as_text(fields[0]), as_text(fields[1]),
                  as_text(join(std::span(fields).subspan(2, fields.size() - 3), "|"))},
                 std::string(unquoted_field(fields.back().substr(0, fields.back().find('#'))))};
  (void)expand_hostlist(job.hostlist);
  return job;
}

std::vector<RunningJob> read_job_list(const Source& source) {
  constexpr std::size_t kMostJobs = 100'000;
  constexpr std::size_t kMostPlaces = 10 * kMaxHosts;
  std::vector<RunningJob> jobs;
  std::map<std::string, JobName> known;
  std::size_t places = 0;
  Location where{source};
  for (const std::string_view text : source->lines()) {
    ++where.line;
    std::string_view line = trim(text);
    if (std::ranges::count(line, '"') == 2) line = unquoted_field(line);
    if (line.find_first_not_of("| \t") == std::string_view::npos || line.starts_with('#')) continue;
    // `sacct --parsable` ends each line with one more bar.
    if (line.ends_with('|') && std::ranges::count(line, '|') > 3) line.remove_suffix(1);
    RunningJob job = located(where, [&] { return RunningJob::parse(line); });
    if (is_heading(job)) continue;
    if (known.emplace(job.name.id, job.name).first->second != job.name) {
      throw InputError(where,
                       fmt::format("job {} is further up with another user or name", job.name.id));
    }
    places += expand_hostlist(job.hostlist).size();
    if (jobs.size() == kMostJobs || places > kMostPlaces) {
      throw InputError(where, fmt::format("a list takes at most {} jobs, with {} hosts in all",
                                          grouped(kMostJobs), grouped(kMostPlaces)));
    }
    jobs.push_back(std::move(job));
  }
  return jobs;
}

JobMap::JobMap(std::span<const RunningJob> jobs, const HostIndex& hosts) {
  std::map<std::string_view, std::size_t> numbers;
  for (const RunningJob& job : jobs) {
    const auto [entry, is_new] = numbers.emplace(job.name.id, names_.size());
    if (is_new) names_.push_back(job.name);
    for (const std::string& host : expand_hostlist(job.hostlist)) {
      const auto ports = hosts.find(host);
      if (ports.empty()) unknown_hosts_.push_back(printable(host));
      for (const PortRef port : ports) {
        if (!contains(by_port_[port], entry->second)) by_port_[port].push_back(entry->second);
      }
    }
  }
}

std::span<const std::size_t> JobMap::at(PortRef port) const {
  const auto& jobs = by_port_.at(port);
  return jobs.empty() ? std::span(&kNoJob, 1) : jobs;
}

}  // namespace ibccsweep
