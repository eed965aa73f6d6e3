// The commands that help to write a campaign. None of them touches a fabric.

#include "campaign/campaign.hpp"
#include "campaign/starters/schema.hpp"
#include "campaign/starters/starter.hpp"
#include "cli/fabric_flags.hpp"
#include "cli/subcommand.hpp"
#include "operate/generate.hpp"
#include "operate/tune/tune.hpp"
#include "report/export/exports.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"
#include "workload/simulation_cost.hpp"
#include "workload/simulator.hpp"

namespace ibccsweep {
namespace {

int write_starter(const Invocation& invocation) {
  const std::string name = invocation.find("TEMPLATE").value_or(Starter::kDefault);
  const bool is_template = contains(Starter::names(), lower(Path(name).stem().native())) &&
                           (!Path(name).has_extension() || name.ends_with(".yaml"));
  const bool is_dump = !is_template && (name.starts_with('{') || std::filesystem::exists(name));
  for (const Flag& flag : is_dump ? std::vector<Flag>() : with_fabric_flags({})) {
    if (invocation.has(flag.key())) {
      throw InputError("{} describes a dump's fabric, and {} is not a dump", flag.key(),
                       printable(name));
    }
  }
  const Starter starter =
      is_dump ? Starter(tuning::starter_files(fabric_options(invocation, name))) : Starter(name);
  const auto directory = invocation.find("--output");
  const Strings names = starter.write(directory.value_or("."));
  print(fmt::format("Wrote {}. Next{}:\n{}", join(names, ", "),
                    directory ? ", in " + *directory : "", starter.next_steps()));
  return 0;
}

int print_schema(const Invocation& invocation) {
  print(json_schema(kFileKinds.parse("KIND", invocation.find("KIND").value_or("campaign"))));
  return 0;
}

int show_plan(const Invocation& invocation) {
  CampaignFiles files = invocation.campaign_files();
  files.live_config_optional = true;
  const Campaign campaign = load_campaign(files);

  const Grid grid(campaign);
  Seconds simulating{0};
  if (campaign.simulates()) {
    const Site::Fabric& fabric = campaign.required_site().fabric;
    unsigned threads = 1;
    try {
      threads = threads_that_fit(campaign, available_cores());
    } catch (const InputError& error) {
      log::warning("{}", error.what());  // The campaign may be for a larger machine.
    }
    if (fabric.routes) Simulator(campaign).check(*fabric.routes);
    const bool is_parallel = !fabric.has_devices() && (grid.budget().method == SearchMethod::grid ||
                                                       campaign.workloads.size() > 1);
    simulating = simulation_time(campaign) / (is_parallel ? threads : 1);
  }
  const Plan plan(campaign, grid, simulating,
                  campaign.simulates() ? simulation_bytes(campaign) : 0);
  print(invocation.has("--json") ? to_json(plan) : to_text(plan));
  for (const std::string& warning : plan.warnings) log::warning("{}", warning);
  return 0;
}

int write_configs(const Invocation& invocation) {
  const Campaign campaign = load_campaign(invocation.campaign_files());

  const Grid grid(campaign);
  for (const std::string& warning : campaign_warnings(campaign)) log::warning("{}", warning);
  const Path directory = invocation.at("--output");
  generate(campaign, grid, directory);
  print(fmt::format("Wrote {} to {}, with index and index.csv beside it.\n",
                    counted(grid.points(), "config"), (directory / "conf").string()));
  return 0;
}

}  // namespace

Subcommands campaign_commands() {
  return {
      {"init", "Write a commented campaign and site to start from", "init victim -o study",
       with_fabric_flags(
           {{.name = "TEMPLATE",
             .help = fmt::format("An ibnetdiscover dump, or one of {}; default {}",
                                 join(Starter::names(), ", "), Starter::kDefault),
             .offers = Starter::names()},
            {"-o,--output", "The directory to write into; default: the current one", "DIR"}}),
       write_starter},
      {"schema",
       "Print the JSON Schema of campaign or site files, for an editor",
       "schema site > site.schema.json",
       {{.name = "KIND", .help = "campaign (the default) or site", .offers = kFileKinds.all()}},
       print_schema},
      {"plan",
       "Check a campaign, and show its settings, points, trials and time",
       "plan campaign.yaml",
       {campaign_argument(),
        site_option(),
        {"--base", "An opensm.conf, in place of the site's", "FILE"},
        json_switch()},
       show_plan},
      {"generate",
       "Write an opensm.conf for each point, and an index of them",
       "generate campaign.yaml --base /etc/opensm/opensm.conf -o variants",
       {campaign_argument(),
        {"-o,--output", "The directory to write the configs into", "DIR", true},
        {"--base", "The opensm.conf to start from, in place of the site's", "FILE"},
        site_option()},
       write_configs},
  };
}

}  // namespace ibccsweep
