#include "workload/flows/options.hpp"

#include <getopt.h>

#include <set>

#include "support/number.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kUsage = R"(Usage: {0} --flows GROUP... [OPTION...]

Start one copy on each host, in the order in which the groups first name them. All flows start
together and are measured in one window. Rank 0 prints the report.

  --flows GROUP      'name=victim from=h1 to=h4', with any of pairing=all|in-order|in-steps,
                     sl=0, size=64KiB, depth=128, qps=1, probe=false|true|only, rails=1|N|all and
                     pause=TIME, the mean rest after each message or round. In place of from and
                     to: collective=allreduce|alltoall|allgather|gather hosts=h[1-4]
  --duration TIME    the measuring window; default 10s
  --warmup TIME      the time before the window; default a tenth of the window, up to 2s
  --until-input      end the window when rank 0 reads a line or the end of its standard input

Only the verbs and perftest programs use the next options, and need one secret in
$IBCCSWEEP_TOKEN on all hosts.
  --rank N           the rank of this copy; default: what the launcher put in the environment
  --control-port N   the TCP port on which rank 0 listens; default 18600
  --local            all ranks are on this machine, whatever the hosts are called
  --device NAME, --port N   the one RDMA port to send from; default: the first active port, and
                     for further rails the next ones, in the order of their names
  --guids GUID,...   the GUID of the port that each rank must use, in the order of ranks; join
                     those of one rank's rails with +
  --gid-index N      address by GID; default: LID on InfiniBand, and an IPv4 GID on RoCE

Example: srun -w h1,h2 {0} --flows 'from=h1 to=h2 probe=true'
)";

constexpr auto kLongOptions = std::to_array<option>({
    {"flows", required_argument, nullptr, 'f'},
    {"duration", required_argument, nullptr, 'd'},
    {"warmup", required_argument, nullptr, 'w'},
    {"until-input", no_argument, nullptr, 'u'},
    {"rank", required_argument, nullptr, 'r'},
    {"control-port", required_argument, nullptr, 'c'},
    {"local", no_argument, nullptr, 'l'},
    {"device", required_argument, nullptr, 'D'},
    {"port", required_argument, nullptr, 'p'},
    {"guids", required_argument, nullptr, 'g'},
    {"gid-index", required_argument, nullptr, 'x'},
    {},
});

/// Each option's letter in the table above, with its value.
std::vector<std::pair<int, std::string>> scan_options(Strings arguments) {
  arguments.insert(arguments.begin(), "");
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  const int count = static_cast<int>(pointers.size());

  std::vector<std::pair<int, std::string>> found;
  optind = opterr = 0;
  for (;;) {
    const std::size_t at = std::max(optind, 1);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): before any thread
    const int letter = ::getopt_long(count, pointers.data(), "+:", kLongOptions.data(), nullptr);
    if (letter == -1 && optind >= count) return found;
    if (letter == ':') throw InputError("{} needs a value", printable(arguments.at(at)));
    if (letter == '?' || letter == -1) {
      throw InputError("{} is not an option; see --help", printable(arguments.at(at)));
    }
    found.emplace_back(letter, optarg != nullptr ? optarg : "");
  }
}

std::vector<std::vector<Guid>> parse_guids(std::string_view text) {
  std::vector<std::vector<Guid>> guids;
  for (const auto host : words(text, ",")) {
    std::vector<Guid>& rails = guids.emplace_back();
    for (const auto word : words(host, "+")) {
      const auto number = to_unsigned(word, 16);
      if (!number) throw InputError("--guids: {} is not a GUID", printable(word));
      rails.push_back(Guid{*number});
    }
    if (rails.empty()) throw InputError("--guids: {} is not a GUID", printable(host));
  }
  return guids;
}

std::string guids_text(const std::vector<std::vector<Guid>>& guids) {
  Strings hosts;
  for (const std::vector<Guid>& rails : guids) {
    Strings numbers;
    for (const Guid guid : rails) numbers.push_back(fmt::format("{:x}", raw(guid)));
    hosts.push_back(join(numbers, "+"));
  }
  return join(hosts, ",");
}

void check_options(const TrafficOptions& options) {
  const TrafficPlan& plan = options.plan;
  if (plan.groups.empty()) throw InputError("there are no --flows; see --help");
  if (plan.duration <= Seconds(0)) throw InputError("--duration must be more than 0");
  if (options.until_input && plan.steps() > 1) {
    throw InputError("--until-input cannot end flows that run in steps");
  }
  if (!options.guids.empty() && options.guids.size() != plan.hosts().size()) {
    throw InputError("--guids has the ports of {}, but the flows name {}",
                     counted(options.guids.size(), "host"), counted(plan.hosts().size(), "host"));
  }
  for (std::set<std::string> names; const FlowGroup& group : plan.groups) {
    if (!names.insert(group.name).second) {
      throw InputError("two groups are called {}; give each its own name=", printable(group.name));
    }
  }
}

}  // namespace

TrafficOptions TrafficOptions::parse(Strings arguments) {
  TrafficOptions options{.plan = {.duration = kDefaultFlowDuration}};
  std::optional<Seconds> warmup;
  for (const auto& given : scan_options(std::move(arguments))) {
    const int letter = given.first;
    const std::string& text = given.second;
    const auto number = [&](std::string_view name, unsigned least, unsigned most) {
      return static_cast<unsigned>(parse_integer(name, text, least, most));
    };
    if (letter == 'f') options.plan.groups.push_back(FlowGroup::parse(text));
    if (letter == 'd') options.plan.duration = parse_duration("--duration", text);
    if (letter == 'w') warmup = parse_duration("--warmup", text);
    if (letter == 'u') options.until_input = true;
    if (letter == 'r') options.rank = number("--rank", 0, kMaxHosts);
    if (letter == 'c') options.control_port = number("--control-port", 1, 65535);
    if (letter == 'l') options.all_local = true;
    if (letter == 'D') options.port.device = text;
    if (letter == 'p') options.port.port = number("--port", 1, Node::kMaxPorts);
    if (letter == 'g') options.guids = parse_guids(text);
    if (letter == 'x') options.port.gid_index = number("--gid-index", 0, 255);
  }
  options.plan.warmup = warmup.value_or(default_warmup(options.plan.duration));
  check_options(options);
  return options;
}

Strings TrafficOptions::arguments() const {
  Strings line{fmt::format("--duration={:.6f}s", plan.duration.count()),
               fmt::format("--warmup={:.6f}s", plan.warmup.count()),
               fmt::format("--control-port={}", control_port)};
  for (const FlowGroup& group : plan.groups) line.push_back("--flows=" + group.text());
  if (until_input) line.emplace_back("--until-input");
  if (all_local) line.emplace_back("--local");
  if (rank) line.push_back(fmt::format("--rank={}", *rank));
  if (!port.device.empty()) line.push_back("--device=" + port.device);
  if (port.port != 0) line.push_back(fmt::format("--port={}", port.port));
  if (port.gid_index) line.push_back(fmt::format("--gid-index={}", *port.gid_index));
  if (!guids.empty()) line.push_back("--guids=" + guids_text(guids));
  return line;
}

std::string TrafficOptions::address_of(std::size_t number) const {
  return all_local ? "127.0.0.1" : plan.hosts().at(number);
}

std::string traffic_usage(std::string_view program) { return fmt::format(kUsage, program); }

}  // namespace ibccsweep
