#include "workload/tasks.hpp"

#include "support/hash.hpp"
#include "support/process/account.hpp"
#include "support/process/programs.hpp"
#include "workload/flows/rails.hpp"

namespace ibccsweep {
namespace {

/// A path such as `./bench` is taken from the campaign's directory, since the trial's is empty.
std::string beside_campaign(const std::string& program, const Campaign& campaign) {
  return contains(program, '/') ? (campaign.directory() / program).string() : program;
}

Task task_for(Strings arguments, const Workload& workload, const WorkloadContext& context) {
  Task task = workload_task(workload, context.campaign, context.placeholders);
  arguments.front() = beside_campaign(arguments.front(), context.campaign);
  task.command.arguments = std::move(arguments);
  task.command.directory = context.directory;
  task.shares_hosts =
      workload.alongside ||
      std::ranges::count(context.campaign.workloads, workload.name, &Workload::alongside) > 0;
  if (!Account::is_own(task.user)) {
    try {
      Account(task.user).share(context.directory);
    } catch (const InputError&) {  // NOLINT(*-empty-catch): the user may exist on other hosts only
    }
  }
  return task;
}

Task attached(Task task, const WorkloadContext& context) {
  task.command.environment.insert(context.attachment.begin(), context.attachment.end());
  return task;
}

Command unlaunched(Task task, const WorkloadContext& context) {
  if (!context.launcher.submits_here()) task.modules.clear();  // they are another machine's
  return Launcher::here(attached(std::move(task), context));
}

/// Returns the GUIDs of the host's first ports, up to `rails`. Throws InputError if it has none.
std::vector<Guid> rail_guids(const Topology& topology, const HostIndex& index,
                             const std::string& host, std::size_t rails) {
  std::vector<Guid> guids{topology.port(index.at(host)).guid};
  const std::vector<PortRef> ports = index.find(host);
  for (std::size_t rail = 1; rail < std::min(rails, ports.size()); ++rail) {
    guids.push_back(topology.port(ports[rail]).guid);
  }
  return guids;
}

TrafficOptions traffic_options(TrafficPlan plan, const Site& site, const FabricMap& map) {
  TrafficOptions options{.plan = std::move(plan),
                         .all_local = site.launcher.kind == LauncherKind::local,
                         .control_port = site.traffic.control_port,
                         .port = site.traffic.port};
  // Each rank is given port GUIDs, so that it can send only from ports that were verified.
  if (map.is_real && site.traffic.kind != Traffic::mpi && site.traffic.port.device.empty() &&
      site.traffic.port.port == 0) {
    const HostIndex index(map.topology, site.ports);
    const Strings hosts = options.plan.hosts();
    const std::vector<unsigned> rails = wanted_rails(options.plan);
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
      options.guids.push_back(rail_guids(map.topology, index, hosts[rank], rails[rank]));
    }
  }
  return options;
}

/// Has the flows of `workload` go on until they are told to stop.
void run_in_background(const Workload& workload, const Campaign& campaign,
                       TrafficOptions& options) {
  options.until_input = true;
  options.plan.duration = Seconds(0);
  for (const Workload& other : campaign.workloads) {
    // Workloads that run side by side each need a port.
    if (other.alongside == workload.alongside && &other <= &workload) ++options.control_port;
    // The flows still end after all these timeouts, in case we never tell them to stop.
    if (other.name == workload.alongside || other.alongside == workload.alongside) {
      options.plan.duration += other.timeout;
    }
  }
}

/// `task` has the traffic program as its only argument.
std::vector<Command> launch_flows(Task task, const TrafficOptions& options,
                                  const Launcher& launcher) {
  std::ranges::copy(options.arguments(), std::back_inserter(task.command.arguments));
  task.shares_hosts = true;
  task.listens = options.until_input;
  task.command.environment[kTokenVariable] = random_token() + random_token();
  if (launcher.via.empty() && options.all_local) drop_simulator_library(task.command);
  return launcher.launch(std::move(task), {options.plan.hosts()});
}

}  // namespace

Strings render(const Arguments& arguments, const Lookup& placeholders) {
  Strings texts;
  for (const Template& argument : arguments) texts.push_back(argument.render(placeholders));
  return texts;
}

Task site_task(const Campaign& campaign, const Lookup& placeholders) {
  Task task{.user = campaign.required_site().launcher.user};
  for (const auto& [name, value] : campaign.site_templates.launcher_environment) {
    task.command.environment[name] = value.render(placeholders);
  }
  // One value of an axis may be a whole stack, such as `gcc/12 openmpi/4`, or nothing.
  for (const std::string& entry : render(campaign.site_templates.modules, placeholders)) {
    for (const auto name : words(entry)) task.modules.emplace_back(name);
  }
  return task;
}

Task workload_task(const Workload& workload, const Campaign& campaign, const Lookup& placeholders) {
  Task task = site_task(campaign, placeholders);
  if (workload.user) task.user = *workload.user;
  for (const auto& [name, value] : workload.environment) {
    task.command.environment[name] = value.render(placeholders);
  }
  return task;
}

std::string traffic_program(const Campaign& campaign, const Lookup& placeholders) {
  if (campaign.site_templates.traffic_program) {
    const std::string program = campaign.site_templates.traffic_program->render(placeholders);
    return contains(program, '/') ? (campaign.site_directory() / program).string() : program;
  }
  const std::string name =
      fmt::format("ibccsweep-{}", kTrafficKinds[campaign.required_site().traffic.kind]);
  return find_program(own_program().parent_path() / name).value_or(name);
}

TrafficPlan plan_traffic(const Workload& workload, const Site& site, const Lookup& placeholders,
                         const FabricMap& map) {
  TrafficPlan plan = workload.traffic(placeholders);
  if (workload.pattern != TrafficPattern::victim) return plan;

  const Strings hosts = workload.hosts.value_or(Strings());
  const HostIndex index(map.topology, site.ports);
  std::vector<PortRef> ports;
  for (const std::string& host : hosts) ports.push_back(index.at(host));
  const Routes routes = map.routes();
  const auto path = [&](std::size_t from, std::size_t to) {
    return routes.path(map.topology, ports[from], ports[to]);
  };
  place_victim(hosts, path, plan.groups);
  return plan;
}

std::vector<Command> commands_for(const TrafficPlan& plan, const Workload& workload,
                                  const Campaign& campaign, const FabricMap& map,
                                  const Launcher& launcher) {
  const Lookup placeholders = campaign.sample_placeholders();
  Task task = workload_task(workload, campaign, placeholders);
  task.command.arguments = {traffic_program(campaign, placeholders)};
  task.command.directory = "/";
  return launch_flows(std::move(task), traffic_options(plan, campaign.required_site(), map),
                      launcher);
}

std::vector<Command> commands_for(const Workload& workload, const WorkloadContext& context,
                                  int output, int errors) {
  const auto writing = [&](Strings arguments) {
    Task task = task_for(std::move(arguments), workload, context);
    task.command.output = output;
    task.command.errors = errors;
    return task;
  };
  if (workload.has_flows()) {
    const Site& site = context.campaign.required_site();
    TrafficOptions options = traffic_options(
        plan_traffic(workload, site, context.placeholders, context.map), site, context.map);
    if (workload.alongside) run_in_background(workload, context.campaign, options);
    return launch_flows(writing({traffic_program(context.campaign, context.placeholders)}), options,
                        context.launcher);
  }

  Task task = writing(render(workload.command, context.placeholders));
  if (workload.alongside) {
    Strings& arguments = task.command.arguments;
    arguments.insert(
        arguments.begin(),
        {"sh", "-c", fmt::format("echo '{}' >&2; exec \"$@\"", kStartedLine), "ibccsweep"});
  }
  if (!workload.is_launched()) return {unlaunched(std::move(task), context)};
  if (context.launcher.kind == LauncherKind::local && context.launcher.via.empty()) {
    task = attached(std::move(task), context);
  }
  return context.launcher.launch(
      std::move(task), workload.placement(context.campaign.required_site(), context.placeholders));
}

Command cleanup_for(const Workload& workload, const WorkloadContext& context) {
  return unlaunched(task_for(render(workload.cleanup, context.placeholders), workload, context),
                    context);
}

}  // namespace ibccsweep
