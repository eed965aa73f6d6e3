#include "operate/tune/tune.hpp"

#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "report/terminal/views.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {
namespace {

double parse_tolerance(std::string_view text) {
  text = trim(text);
  const bool is_percent = text.ends_with('%');
  const double share =
      parse_number("--tolerate", trim(text.substr(0, text.size() - (is_percent ? 1 : 0)))) /
      (is_percent ? 100 : 1);
  if (share < 0 || share >= 1) {
    throw InputError("--tolerate takes a share below 100%, such as 3% or 0.03, not {}",
                     printable(text));
  }
  return share;
}

int recommend(const Invocation& invocation) {
  tuning::TuneRequest request{.fabric = {invocation.at("TOPOLOGY"), invocation.find("--base"),
                                         std::nullopt, invocation.find("--mechanism")},
                              .directory = invocation.at("--output"),
                              .confirmed = invocation.has("--yes")};
  if (const auto hosts = invocation.find("--hosts")) {
    request.fabric.hosts = expand_hostlist(*hosts);
  }
  if (const auto share = invocation.find("--tolerate")) request.tolerance = parse_tolerance(*share);
  if (const auto span = invocation.find("--for")) {
    request.window_end = after(parse_duration("--for", *span));
  }
  if (const auto trials = invocation.find("--budget")) {
    request.budget = static_cast<unsigned>(parse_integer("--budget", *trials, 10, 100'000));
  }
  const Recommendation answer = tuning::tune(request);
  print(invocation.has("--json") ? to_json(answer) : to_text(answer, paragraph_width()));
  return 0;
}

}  // namespace

Subcommand tune_command() {
  return {"tune",
          "Recommend CC settings that free congested flows and slow nothing else",
          "tune fabric.topo -o tuned",
          {{.name = "TOPOLOGY",
            .help = "An ibnetdiscover dump, to simulate; or a site file, to measure the best "
                    "settings there too",
            .required = true},
           {"-o,--output", "The results directory; the same command resumes it", "DIR", true},
           {"--base", "Your opensm.conf, which says what the fabric holds now", "FILE"},
           {"--hosts",
            "The hosts that send, such as node[01-32]; default: a guess from their names", "LIST"},
           {.name = "--mechanism",
            .help = join(tuning::tunable_mechanisms(), " or ") +
                    "; default: by the base file, or else the switches",
            .value = "NAME",
            .offers = tuning::tunable_mechanisms()},
           {"--tolerate", "The loss allowed in any scenario; default 3%", "SHARE"},
           {"--for", "Stop after this long, with the fabric back as it was", "DURATION"},
           {"--budget", "Trials for the search, at least 10; default 150 to 250", "N"},
           {"-y,--yes", "Do not ask before changing a site's fabric"},
           json_switch()},
          recommend};
}

}  // namespace ibccsweep
