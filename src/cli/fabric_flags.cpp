#include "cli/fabric_flags.hpp"

#include "topology/hostlist.hpp"

namespace ibccsweep {

std::vector<Flag> with_fabric_flags(std::vector<Flag> flags) {
  flags.insert(
      flags.end(),
      {{"--traffic", "The traffic to improve: the workloads of a campaign", "FILE"},
       {"--storage", "The storage servers, such as oss[1-8]; default: a guess from their names",
        "LIST"},
       {"--hosts", "The hosts that send, such as node[01-32]; default: a guess from their names",
        "LIST"},
       {"--base", "Your opensm.conf, which says what the fabric holds now", "FILE"},
       {"--policy", "Today's DCQCN policy, in place of the one that the base file names", "FILE"},
       {.name = "--mechanism",
        .help = join(tuning::tunable_mechanisms(), " or ") +
                "; by default it is chosen by the base file, or else by the models of the switches",
        .value = "NAME",
        .offers = tuning::tunable_mechanisms()}});
  return flags;
}

tuning::FabricOptions fabric_options(const Invocation& invocation, std::string source) {
  const auto hostlist = [&](const std::string& flag) {
    return invocation.has(flag) ? std::optional(expand_hostlist(invocation.at(flag)))
                                : std::nullopt;
  };
  return {.source = std::move(source),
          .base = invocation.find("--base"),
          .hosts = hostlist("--hosts"),
          .mechanism = invocation.find("--mechanism"),
          .storage = hostlist("--storage"),
          .policy = invocation.find("--policy"),
          .traffic = invocation.find("--traffic"),
          .against = invocation.all("--against")};
}

}  // namespace ibccsweep
