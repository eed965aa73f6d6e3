#include "operate/tune/tune.hpp"

#include "operate/tune/answer.hpp"
#include "operate/tune/changed_values.hpp"
#include "operate/tune/directory.hpp"
#include "operate/tune/scenario_length.hpp"
#include "operate/tune/site_plan.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/html/page.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "support/terminal.hpp"

namespace ibccsweep::tuning {
namespace {

constexpr const char* kTunedConfig = "tuned.conf";
constexpr const char* kSimulationsFile = "simulations.txt";

ScenarioCampaign whole_space(const TunedFabric& fabric) {
  return {
      .name = "search",
      .heading =
          {"This campaign looks for CC settings that speed up the targets, and slow nothing else."},
      .mechanism = &fabric.mechanism(),
      .space = fabric.space(),
      .scenarios = fabric.scenarios(fabric.builder())};
}

/// The same request, for a site file that is still to be written.
std::string command_to_measure(const TuneRequest& request) {
  const Path directory = (request.directory / "").lexically_normal().parent_path();
  std::string command =
      fmt::format("ibccsweep tune site.yaml -o {}", shell_word(directory.string() + "-measured"));
  const auto add = [&](std::string_view flag, const std::string& value) {
    command += fmt::format(" {} {}", flag, shell_word(value));
  };
  const FabricOptions& options = request.fabric;
  if (options.traffic) add("--traffic", *options.traffic);
  if (options.storage) add("--storage", join(*options.storage, ","));
  if (options.hosts) add("--hosts", join(*options.hosts, ","));
  if (options.mechanism) add("--mechanism", *options.mechanism);
  if (request.tolerance != TuneRequest().tolerance) {
    command += fmt::format(" --tolerate {:g}%", 100 * request.tolerance);
  }
  if (request.budget) add("--budget", std::to_string(*request.budget));
  return command;
}

class Tuning {
 public:
  Tuning(const TuneRequest& request, const TunedFabric& fabric, Recommendation& answer)
      : request_(request),
        fabric_(fabric),
        answer_(answer),
        campaign_(whole_space(fabric).build({.site = request.directory / TunedFabric::kSiteFile},
                                            TunedFabric::kSiteFile)),
        configs_(campaign_, fabric.space(), fabric.rivals(), fabric.storage_level()),
        simulator_(configs_, request.directory / kSimulationsFile) {}

  void run() {
    Workbench bench{
        request_,
        fabric_,
        configs_,
        [&](const Remedy& remedy, const Scenario& scenario) {
          return simulator_.run(remedy, scenario);
        },
        {fabric_.obstacle_to_cc() ? nullptr : &fabric_.space(), fabric_.space().first_guesses,
         configs_.can_move_storage(), configs_.rival_count(), request_.budget_for(fabric_),
         [&] { return simulator_.hops(); }},
        {request_, fabric_}};
    if (configs_.has_cc_today()) log::info("simulating today's settings until they settle");
    Appraiser appraiser(bench.simulate, fabric_.scenarios(fabric_.builder()), request_.tolerance,
                        configs_.has_cc_today());
    const Weighing simulated = weigh_remedies(bench.plan, appraiser, fabric_.builder());
    auto evidence = fabric_.measured_site() ? tune_on_site(bench, simulated) : std::nullopt;
    const bool is_measured = evidence.has_value();
    if (!evidence) evidence = record(simulated, bench.stages);
    stop_at(Deadline::max());
    if (!evidence->obstacle_to_cc) evidence->obstacle_to_cc = fabric_.obstacle_to_cc();
    conclude(*evidence, is_measured);
  }

 private:
  /// Runs the deciding scenarios once more as a campaign, which people can look into and edit.
  Evidence record(const Weighing& weighing, StageRunner& stages) const {
    const Appraisal* chosen = choose_remedy(weighing.options, request_.tolerance);
    std::vector<Scenario> scenarios;
    for (const Scenario& scenario : most_telling(
             weighing.scenarios, chosen != nullptr ? std::vector{*chosen} : weighing.options,
             kSiteScenarios)) {
      scenarios.push_back(lengthened(scenario, kAnswerLength));
    }
    ScenarioCampaign stage = stage_for(configs_, {chosen != nullptr ? chosen->remedy : Remedy()},
                                       weighing.best_candidate(fabric_.space()), scenarios);
    stage.name = "check";
    stage.heading = {
        "This campaign shows the targets, and the scenarios that lose most, under the best "
        "remedy."};
    Evidence evidence{weighing, stages.simulate(stage)};
    if (fabric_.measured_site()) {
      evidence.notes.emplace_back(
          "The site's hosts and traffic program cannot send any scenario that has a target, so the "
          "fabric was not touched.");
    }
    return evidence;
  }

  void conclude(const Evidence& evidence, bool is_measured) {
    std::vector<Appraisal> eligible = evidence.weighing.options;
    // On a site, only what was measured may be recommended.
    for (Appraisal& option : eligible) {
      option.is_proven = option.is_proven && option.is_measured == is_measured;
    }
    const Appraisal* best = choose_remedy(eligible, request_.tolerance);
    const Appraisal* chosen =
        best != nullptr ? &evidence.weighing.options[best - eligible.data()] : nullptr;
    const Path config = request_.directory / kTunedConfig;
    const Results& results = evidence.results;
    give_answer(
        evidence, chosen, config, request_.tolerance,
        [&](const Remedy& remedy) { return configs_.describe(remedy); }, answer_);
    if (results.runs.empty()) return;
    answer_.simulated = results.is_simulated();
    if (chosen != nullptr) propose(*chosen, results, config);
    if (is_measured && results.is_simulated()) {
      answer_.evidence.insert(answer_.evidence.begin(),
                              "This was a rehearsal, so even the flows that count as measured were "
                              "simulated. `deploy` takes its config only on a rehearsal site.");
    }
    if (results.had_stand_in()) answer_.notes.emplace_back(kStandInNotice);
    if (results.lacks_verification()) answer_.notes.emplace_back(kUnverifiedNotice);
    if (exists(request_.directory / kCampaignFile)) {
      write_report_or_warn(results, request_.directory);
    }
  }

  void propose(const Appraisal& chosen, const Results& results, const Path& config) {
    const auto rendered =
        PointConfig(results.latest(), configs_.setup(chosen.remedy))
            .render(config, std::nullopt, provenance_of(results, request_.directory));
    log::debug("{}", rendered.difference);
    answer_.settings = configs_.parameters(chosen.remedy);
    answer_.changes = changed_values(configs_, chosen.remedy, config);
    for (const auto& [path, text] : rendered.files) answer_.files.push_back(path);
    for (const Path& kept : write_unless_edited(rendered)) {
      answer_.notes.push_back(fmt::format(
          "{0} is not as `tune` would write it, and was left as it is. These figures are not of "
          "your changes to it. To have it written again, delete it.",
          kept.string()));
      log::warning("{}", answer_.notes.back());
    }
    const std::string site =
        shell_word(fabric_.changes_hardware() ? request_.fabric.source : "site.yaml");
    answer_.undo = "ibccsweep rollback " + site;
    if (chosen.is_measured) {
      answer_.next_command =
          fmt::format("ibccsweep deploy {} --site {}", shell_word(config.string()), site);
      return;
    }
    answer_.next_command = command_to_measure(request_);
    answer_.notes.emplace_back(
        "`deploy` takes only settings that were measured. For that, describe your cluster in "
        "site.yaml (`ibccsweep init hardware` writes one to edit), and run the next command.");
  }

  const TuneRequest& request_;
  const TunedFabric& fabric_;
  Recommendation& answer_;
  Campaign campaign_;
  RemedyConfigs configs_;
  ScenarioSimulator simulator_;
};

}  // namespace

unsigned TuneRequest::budget_for(const TunedFabric& tuned) const {
  return budget.value_or(tuned.roles().host_count() < kSmallFabricHosts ? kSmallFabricBudget
                                                                        : kUsualBudget);
}

Recommendation tune(const TuneRequest& request) {
  require_free_directory(request.directory);
  log::info("reading {}", printable(request.fabric.source));
  const TunedFabric fabric(request.fabric, request.directory);
  if (fabric.changes_hardware() && !request.confirmed && !is_terminal(Stream::in)) {
    throw InputError(
        "tune will change this site's fabric for a while, and there is no terminal to ask on; "
        "pass --yes to agree");
  }
  claim_directory(request, fabric);
  for (const std::string& warning : fabric.warnings()) log::warning("{}", warning);

  Recommendation answer{.mechanism = std::string(fabric.mechanism().name),
                        .assumptions = fabric.assumptions()};
  if (const auto& obstacle = fabric.obstacle()) {
    answer.verdict = "Keep what you have. " + *obstacle;
  } else {
    try {
      stop_at(request.window_end.value_or(Deadline::max()));
      Tuning(request, fabric, answer).run();
    } catch (const TimeIsUp&) {
      stop_at(Deadline::max());
      answer.is_finished = false;
      answer.verdict =
          "Keep what you have for now: the time was up before there was an answer. Run the same "
          "command to go on, with a longer --for if no trial has fitted in.";
    }
  }
  std::ranges::copy(fabric.warnings(), std::back_inserter(answer.notes));
  // The files of a finished tuning are still true, and its config lies beside them.
  if (!answer.is_finished && exists(request.directory / kTunedConfig)) return answer;
  replace_file(request.directory / kRecommendationFile, to_json(answer));
  replace_file(request.directory / kReportFile, to_html(answer));
  log::info("wrote {}", (request.directory / kReportFile).string());
  return answer;
}

std::map<std::string, std::string> starter_files(const FabricOptions& options) {
  const TunedFabric fabric(options, "");
  if (const auto obstacle = fabric.obstacle() ? fabric.obstacle() : fabric.obstacle_to_cc()) {
    throw InputError("there is nothing to search for on this fabric. {}", *obstacle);
  }
  const TuneRequest usual;
  ScenarioCampaign stage = whole_space(fabric);
  stage.tolerance = usual.tolerance;
  stage.schedule.search = {.method = SearchMethod::adaptive,
                           .budget = usual.budget_for(fabric),
                           .confirm = Search::Confirmation{0, 3},
                           .drops_early = true};
  std::ranges::copy(fabric.assumptions(), std::back_inserter(stage.heading));
  stage.heading.insert(stage.heading.end(), {"  ibccsweep run campaign.yaml -o results",
                                             "  ibccsweep best results --conf tuned.conf"});
  auto files = fabric.files();
  files["site.yaml"] = files.extract(TunedFabric::kSiteFile).mapped();
  files[kCampaignFile] = stage.to_yaml(fabric.model_site(), "site.yaml");
  return files;
}

}  // namespace ibccsweep::tuning
