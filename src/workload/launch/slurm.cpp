#include "workload/launch/slurm.hpp"

#include <map>
#include <random>

#include "support/log.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"
#include "support/process/programs.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostHostsNamed = 8;

}  // namespace

Slurm::Slurm(Launcher launcher, Task surroundings, JobRegistry& jobs)
    : launcher_(std::move(launcher)), surroundings_(std::move(surroundings)), jobs_(jobs) {
  launcher_.slurm_job = enclosing_job().value_or("");
  surroundings_.command.directory = "/";
  // A user's defaults for squeue would hide jobs from us.
  for (const auto filter : words("ACCOUNT LICENSES NAMES PARTITION QOS STATES USERS")) {
    surroundings_.command.environment[fmt::format("SQUEUE_{}", filter)] = std::nullopt;
  }
}

bool Slurm::is_configured_here() {
  std::error_code ignored;
  return find_program("squeue") && (environment_value("SLURM_CONF") ||
                                    std::filesystem::exists("/etc/slurm/slurm.conf", ignored) ||
                                    std::filesystem::exists("/run/slurm/conf/slurm.conf", ignored));
}

std::optional<std::string> Slurm::enclosing_job() { return environment_value("SLURM_JOB_ID"); }

std::string Slurm::ask(Strings arguments, Seconds timeout) const {
  const std::string program = arguments.front();
  Task task = surroundings_;
  task.command.arguments = std::move(arguments);
  const Captured result = capture_job({launcher_.submit(std::move(task))}, timeout, jobs_);
  if (!result.ok()) throw Error("{} {}", program, result.complaint());
  return result.output;
}

Launcher Slurm::allocate(const Strings& hosts, Deadline deadline) {
  try {
    choose_mpi();
    if (enclosing_job()) {
      join_enclosing(hosts);
    } else {
      queue_for(hosts, deadline);
    }
  } catch (const Error& error) {
    throw InputError(error.what());
  }
  return launcher_;
}

/// Chooses PMIx if no MPI type is set, since each rank would otherwise start as a job of its own.
void Slurm::choose_mpi() {
  static const Pattern no_default(R"((?m)^MpiDefault\s*= (?:none|\(null\)))");
  const bool chosen = std::ranges::any_of(
      launcher_.arguments, [](const std::string& word) { return word.starts_with("--mpi"); });
  if (chosen || environment_value("SLURM_MPI_TYPE") ||
      surroundings_.command.environment.contains("SLURM_MPI_TYPE") ||
      !no_default.search(ask({"scontrol", "show", "config"}))) {
    return;
  }
  if (contains(words(ask({"srun", "--mpi=list"})), "pmix")) {
    launcher_.arguments.emplace_back("--mpi=pmix");
  }
}

void Slurm::join_enclosing(const Strings& hosts) {
  const std::string& job = launcher_.slurm_job;
  if (const auto loss = queue_state().loss) throw Error("SLURM_JOB_ID is set, but {}", *loss);
  const std::string owner = last_line(ask({"squeue", "--noheader", "--format=%u", "--jobs", job}));
  if (const std::string& user = surroundings_.user; !user.empty() && user != owner) {
    throw Error(
        "Slurm job {} belongs to {}, so {} cannot start steps in it; start ibccsweep outside that "
        "job",
        job, owner, user);
  }
  const std::string nodes =
      ask({"sh", "-c",
           R"sh(scontrol show hostnames "$(squeue --noheader --format=%N --jobs "$0")")sh", job});
  const auto held = words(nodes);
  Strings outside = hosts;
  std::erase_if(outside, [&](const std::string& host) { return contains(held, host); });
  if (!outside.empty()) {
    throw Error("Slurm job {}, which we were started in, does not hold {}", job,
                join_some(outside, kMostHostsNamed));
  }
  log::info("running within Slurm job {}", job);
}

void Slurm::queue_for(const Strings& hosts, Deadline deadline) {
  static const Pattern granted(R"((?m)^ibccsweep holds (\d+)\n)");
  if (const Strings unfit = unusable(hosts); !unfit.empty()) {
    throw Error("Slurm cannot give us {}; fix those hosts, or list them under `exclude`",
                join_some(unfit, kMostHostsNamed));
  }

  Task task = surroundings_;
  Strings& line = task.command.arguments;
  line = SlurmArguments(launcher_.arguments).allocation;
  const bool shares = std::ranges::any_of(
      line, [](const std::string& word) { return word == "-s" || word == "--oversubscribe"; });
  if (!shares) line.insert(line.begin(), "--exclusive");
  line.insert(line.begin(), {"salloc", "--job-name=ibccsweep", "--kill-command=TERM"});
  if (!hosts.empty()) {
    line.insert(line.end(),
                {fmt::format("--nodes={}", hosts.size()), "--nodelist=" + join(hosts, ",")});
  }
  // salloc gives the nodes back when this ends, which it does when our heartbeat pipe closes.
  line.insert(line.end(), {"sh", "-c", "echo ibccsweep holds $SLURM_JOB_ID; exec cat >/dev/null"});
  task.listens = true;
  salloc_output_ = memory_file();
  task.command.output = task.command.errors = salloc_output_.get();
  salloc_.emplace(std::vector{launcher_.submit(std::move(task))}, jobs_);

  for (Deadline next_word = after(3s);;) {
    const auto ended = salloc_->wait(after(20ms));
    const Captured said{ended, read_file(path_of_descriptor(salloc_output_.get()))};
    if (ended) throw Error("salloc {}", said.complaint());
    if (const auto match = granted.search(said.output)) {
      launcher_.slurm_job = match->at(1);
      return log::info("holding Slurm job {}", launcher_.slurm_job);
    }
    if (passed(deadline)) throw Error("Slurm did not allocate the hosts within the window");
    if (!passed(next_word)) continue;
    log::info("waiting for Slurm to allocate the hosts, with the fabric untouched: {}",
              last_line(said.output));
    next_word = after(5min);
  }
}

Slurm::QueueState Slurm::queue_state() {
  // Without a width, squeue cuts each field at 20 characters.
  const std::string queue =
      ask({"squeue", "--all", "--noheader", "--states=RUNNING,SUSPENDED",
           "--Format=JobID:32,UserName:64,State:16,TimeLeft:20,PreemptTime:32"});
  const std::string& own = launcher_.slurm_job;
  QueueState now;
  if (!own.empty()) {
    now.loss =
        fmt::format("Slurm job {} is over: it was cancelled, pre-empted or out of time", own);
  }
  for (const auto line : split(queue, '\n')) {
    const auto fields = words(line);
    if (fields.size() != 5 || !to_unsigned(fields[0])) continue;
    const bool running = fields[2] == "RUNNING";
    if (fields[0] != own) {
      if (running) {
        now.other_jobs.push_back(fmt::format("{} ({})", fields[0], printable(fields[1])));
      }
    } else if (!running || to_unsigned(fields[4].substr(0, 4))) {  // a year, rather than N/A
      now.loss = fmt::format("Slurm has {} job {}", running ? "pre-empted" : "suspended", own);
    } else if (!salloc_ || !salloc_->wait(Clock::now())) {
      now.loss.reset();
      now.time_left = parse_slurm_time(fields[3]);
    }
  }
  return now;
}

Strings Slurm::running_jobs() const {
  // A user can put line ends into a job's name, but cannot guess what stands around each job here.
  std::random_device random;
  const std::string fence = fmt::format("<{:08x}{:08x}>", random(), random());
  const std::string queue = ask({"squeue", "--all", "--noheader", "--states=RUNNING,COMPLETING",
                                 fmt::format("--format={0}%i|%u|%j|%N{0}", fence)},
                                15s);
  Strings jobs;
  for (std::size_t start = queue.find(fence); start != std::string::npos;) {
    start += fence.size();
    const std::size_t end = queue.find(fence, start);
    if (end == std::string::npos) throw Error("the output of squeue is cut off");
    jobs.push_back(queue.substr(start, end - start));
    start = queue.find(fence, end + fence.size());
  }
  return jobs;
}

Strings Slurm::unusable(const Strings& hosts) const {
  static const Pattern out_of_service(R"(^(?:down|drain|fail|future|inval|unknown)|\*$)");
  const std::string nodes = ask({"sinfo", "--all", "--Node", "--noheader", "--format=%N %T"});
  std::map<std::string_view, std::string_view> states;
  for (const auto line : split(nodes, '\n')) {
    if (const auto fields = words(line); fields.size() == 2) states[fields[0]] = fields[1];
  }
  Strings unfit;
  for (const std::string& host : hosts) {
    const auto state = states.find(host);
    if (state == states.end()) {
      unfit.push_back(host + " (not a Slurm node)");
    } else if (out_of_service.search(state->second)) {
      unfit.push_back(fmt::format("{} ({})", host, printable(state->second)));
    }
  }
  return unfit;
}

std::optional<Seconds> parse_slurm_time(std::string_view text) {
  constexpr std::array kUnits{1, 60, 3600, 86400};
  auto parts = words(text, "-:");
  if (parts.size() < 2 || parts.size() > kUnits.size()) return std::nullopt;
  std::ranges::reverse(parts);
  Seconds total{0};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto count = to_unsigned(parts[i]);
    if (!count) return std::nullopt;
    total += Seconds(*count * kUnits.at(i));
  }
  return total;
}

}  // namespace ibccsweep
