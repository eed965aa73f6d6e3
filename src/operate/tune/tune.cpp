#include "operate/tune/tune.hpp"

#include "fabric/emulator/emulator.hpp"
#include "operate/campaign_run.hpp"
#include "operate/tune/answer.hpp"
#include "operate/tune/directory.hpp"
#include "operate/winner_config.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/html/page.hpp"
#include "results/index/index.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep::tuning {
namespace {

constexpr const char* kCampaignFile = "campaign.yaml";
constexpr const char* kTunedConfig = "tuned.conf";
constexpr std::size_t kCheckedTogether = 3;

/// The search allows this share of the tolerance, since its leaders will lose more on other hosts.
constexpr double kSearchShare = 0.9;

/// `--for` has run out within a stage.
struct WindowClosed : std::exception {};

ScenarioCampaign stage_on(const TunedFabric& fabric, std::string name, std::string purpose,
                          TuningSpace space) {
  return {.name = std::move(name),
          .heading = {std::move(purpose)},
          .mechanism = &fabric.mechanism(),
          .space = std::move(space)};
}

ScenarioCampaign search_stage(const TunedFabric& fabric, TuningSpace space, double tolerance,
                              unsigned budget) {
  ScenarioCampaign stage = stage_on(
      fabric, "search",
      "This campaign looks for settings that free the victims of a hotspot, and slow nothing else.",
      std::move(space));
  stage.scenarios = fabric.scenarios().for_search();
  stage.tolerance = tolerance;
  stage.schedule.search = {.method = SearchMethod::adaptive,
                           .budget = budget,
                           .confirm = Search::Confirmation{0, 3},
                           .drops_early = true};
  return stage;
}

class Tuning {
 public:
  explicit Tuning(const TuneRequest& request)
      : request_(request),
        fabric_(request.fabric, request.directory),
        space_(fabric_.space()),
        answer_{.mechanism = std::string(fabric_.mechanism().name),
                .assumptions = fabric_.assumptions()} {}

  Recommendation run() && {
    if (fabric_.changes_hardware() && !request_.confirmed && !is_terminal(Stream::in)) {
      throw InputError(
          "tune will change this site's fabric for a while, and there is no terminal to ask on; "
          "pass --yes to agree");
    }
    claim_directory(request_, fabric_);
    for (const std::string& warning : fabric_.warnings()) log::warning("{}", warning);
    try {
      if (fabric_.obstacle()) {
        give_up(*fabric_.obstacle());
      } else {
        conclude(check(rank(search())));
      }
    } catch (const WindowClosed&) {
      answer_.is_finished = false;
      answer_.verdict =
          "Keep what you have for now: the time was up before there was an answer. Run the same "
          "command to go on, with a longer --for if no trial has fitted in.";
    }
    answer_.notes.insert(answer_.notes.end(), fabric_.warnings().begin(), fabric_.warnings().end());
    replace_file(request_.directory / kRecommendationFile, to_json(answer_));
    if (has_results(request_.directory)) {
      write_report_or_warn(read_results(request_.directory), request_.directory);
    }
    return std::move(answer_);
  }

 private:
  /// Runs or resumes a stage in `folder`, which is empty for the last one. It runs in the model
  /// unless `run.files` names a site.
  [[nodiscard]] Results run_stage(const ScenarioCampaign& stage, const std::string& folder,
                                  RunRequest run = {}) const {
    run.results = folder.empty() ? request_.directory : request_.directory / folder;
    const Path site_name =
        run.files.site.value_or(Path(folder.empty() ? "" : "..") / TunedFabric::kSiteFile);
    run.files = {.campaign = run.results / kCampaignFile,
                 .site = run.files.site.value_or(request_.directory / TunedFabric::kSiteFile),
                 .emulated_topology = emulated_topology()};
    run.make = [&](const CampaignFiles& files) { return stage.build(files, site_name); };
    run.record = [&](const Campaign& campaign) {
      if (stage.candidates.empty()) {
        require_same(request_.directory, run.files.campaign, campaign.source->text());
      }
      write_stage(run.results, kCampaignFile, campaign.source->text());
    };
    // A stage with no scenarios only records a verdict that is final already.
    run.policy = {.window_end = stage.scenarios.empty() ? std::nullopt : request_.window_end,
                  .stage = stage.name};
    run.extend = true;
    run.confirmed = request_.confirmed;
    run.jobs = available_cores();
    try {
      if (run_campaign(run).is_finished) return read_results(run.results);
    } catch (const WindowTooShort& error) {
      log::warning("{}", error.what());
    }
    throw WindowClosed();
  }

  /// The last run of a stage that has begun, from which a resumed tuning goes on.
  [[nodiscard]] std::optional<Run> run_so_far(const std::string& folder) const {
    const Path directory = request_.directory / folder;
    return has_results(directory) ? std::optional(read_results(directory).latest()) : std::nullopt;
  }

  void give_up(const std::string& reason) {
    answer_.verdict = "Keep what you have. " + reason;
    ScenarioCampaign stage = stage_on(fabric_, "tune", reason, space_);
    stage.candidates = {Candidate(space_.axes.size())};
    (void)run_stage(stage, "");
  }

  /// The leaders among the harmless gains. If there are none, the point that came closest.
  std::vector<Candidate> search() {
    const double tolerance = request_.tolerance * kSearchShare;
    std::vector<Tradeoff> gains;
    Candidate closest;
    std::optional<Path> latest_gains;  // each stage starts from the last that found any
    // Returns whether the best that it found needs a wider space.
    const auto look = [&](ScenarioCampaign stage, const std::string& folder) {
      // Many points free the victims alike, and the leaders are those among them that lose least.
      stage.schedule.search.contenders = request_.budget_for(fabric_);
      const StageFindings found(stage, run_stage(stage, folder, {.from = latest_gains}));
      const auto leaders = found.harmless_gains();
      for (const Standing* leader : leaders) gains.push_back(found.tradeoff(*leader));
      if (!leaders.empty()) latest_gains = request_.directory / folder;
      const auto best = std::ranges::max_element(
          found.standings().points, {},
          [&](const auto& point) { return found.tradeoff(point.second).gain_less_loss(); });
      closest = found.candidate(best->second);
      return found.reaches_limit(leaders.empty() ? best->second : *leaders.front());
    };
    const unsigned budget = request_.budget_for(fabric_);
    const ScenarioCampaign search = search_stage(fabric_, space_, tolerance, budget);
    if (!space_.first_guesses.empty()) {
      ScenarioCampaign guesses = search;
      guesses.name = "guesses";
      guesses.heading = {
          "This campaign tries the settings that the link rate and the number of senders suggest."};
      guesses.candidates = space_.first_guesses;
      guesses.schedule.search = {.drops_early = true};
      look(guesses, guesses.name);
    }
    if (look(search, search.name)) {
      answer_.notes.emplace_back(
          "The senders of a hotspot reached the end of their table, so longer tables were searched "
          "too.");
      space_ = fabric_.space(true);
      look(search_stage(fabric_, space_, tolerance, std::max(budget / 3, 10U)), "search-wider");
    }
    return gains.empty() ? std::vector<Candidate>{closest}
                         : choose_leaders(std::move(gains), request_.tolerance);
  }

  /// Tries hotspots on other hosts, at each leader and one step from it. A step that harms them is
  /// worth nothing.
  [[nodiscard]] std::vector<Candidate> rank(const std::vector<Candidate>& leaders) const {
    if (leaders.size() < 2) return leaders;
    std::set<Candidate> points;
    for (const Candidate& leader : leaders) {
      std::ranges::copy(surroundings(leader, space_), std::inserter(points, points.end()));
    }
    ScenarioCampaign stage = stage_on(
        fabric_, "plateau",
        "This campaign tries the settings that are one step from each leader of the search.",
        space_);
    stage.candidates = {points.begin(), points.end()};
    stage.scenarios = fabric_.scenarios().for_plateau();
    stage.tolerance = std::min(2 * request_.tolerance, 0.9);
    const StageFindings found(stage, run_stage(stage, stage.name));
    std::map<Candidate, double> worth;
    for (const Standing* point : found.standings().ranked()) {
      worth[found.candidate(*point)] = found.victim_factor(*point);
    }
    return by_plateau(leaders, space_, worth);
  }

  /// Takes on a few more leaders at a time, until one passes.
  [[nodiscard]] std::unique_ptr<StageFindings> check(const std::vector<Candidate>& leaders) const {
    const std::string folder = fabric_.measured_site() ? "check" : "";
    ScenarioCampaign stage =
        stage_on(fabric_, "check",
                 "This campaign checks the leaders of the search on hosts that it never saw, under "
                 "other assumptions, and on the whole fabric.",
                 space_);
    stage.scenarios = fabric_.scenarios().for_check();
    stage.tolerance = request_.tolerance;
    stage.schedule.search = {.seed = 2, .drops_early = true};
    if (!fabric_.cc_options().empty()) stage.schedule.baselines.push_back(Baseline::cc_off);
    const auto earlier = run_so_far(folder);
    for (std::size_t count = earlier ? earlier->space.size() : kCheckedTogether;;
         count += kCheckedTogether) {
      stage.candidates = leaders;
      stage.candidates.resize(std::min(count, leaders.size()));
      auto found = std::make_unique<StageFindings>(stage, run_stage(stage, folder));
      if (count >= leaders.size() || !found->harmless_gains().empty()) return found;
    }
  }

  /// Adds rounds on the site until the judge can tell, or the last round is reached.
  [[nodiscard]] std::unique_ptr<StageFindings> measure(const StageFindings& checked) const {
    ScenarioCampaign stage =
        stage_on(fabric_, "measure",
                 "This campaign measures the candidates that have passed in the model.", space_);
    stage.tolerance = request_.tolerance;
    stage.holds_each_trial = false;
    std::ranges::copy_if(fabric_.scenarios().for_check(), std::back_inserter(stage.scenarios),
                         &Scenario::is_for_hardware);
    for (const Standing* passed : checked.harmless_gains()) {
      stage.candidates.push_back(checked.candidate(*passed));
    }
    const auto earlier = run_so_far("");
    std::unique_ptr<StageFindings> found;
    for (const unsigned rounds : kRoundsToJudgeAfter) {
      const bool is_behind = earlier && to_number(earlier->definition.at("repeats")) > rounds;
      if (is_behind && rounds != kRoundsToJudgeAfter.back()) continue;
      if (found) {
        log::info("the measurements are too noisy to judge yet, so they go on to {} rounds",
                  rounds);
      }
      stage.schedule.repeats = rounds;
      found = std::make_unique<StageFindings>(
          stage, run_stage(stage, "", {.files = {.site = fabric_.measured_site()}}));
      if (!found->is_undecided()) break;
    }
    return found;
  }

  /// The same request, for a site file that is still to be written.
  [[nodiscard]] std::string command_to_measure() const {
    const Path directory = (request_.directory / "").lexically_normal().parent_path();
    std::string command =
        fmt::format("ibccsweep tune site.yaml -o {}", shell_word(directory.string() + "-measured"));
    if (const auto& hosts = request_.fabric.hosts) {
      command += " --hosts " + shell_word(join(*hosts, ","));
    }
    if (const auto& name = request_.fabric.mechanism) {
      command += " --mechanism " + shell_word(*name);
    }
    if (request_.tolerance != TuneRequest().tolerance) {
      command += fmt::format(" --tolerate {:g}%", 100 * request_.tolerance);
    }
    if (request_.budget) command += fmt::format(" --budget {}", *request_.budget);
    return command;
  }

  void propose(const StageFindings& findings, const Standing& winner) {
    const Path config = request_.directory / kTunedConfig;
    const Results& results = findings.results();
    const auto rendered =
        PointConfig(results.latest(), winner.slot.axes)
            .render(config, std::nullopt, provenance_of(results, request_.directory));
    log::debug("{}", rendered.difference);
    answer_.advice =
        fabric_.measured_site() ? Recommendation::Advice::deploy : Recommendation::Advice::try_it;
    advise_change(findings, winner, config, answer_);
    for (const Path& kept : write_unless_edited(rendered)) {
      answer_.notes.push_back(fmt::format(
          "{0} is not as `tune` would write it, and was left as it is. These figures are not of "
          "your changes to it. To have it written again, delete it.",
          kept.string()));
      log::warning("{}", answer_.notes.back());
    }

    if (!fabric_.measured_site()) {
      answer_.next_command = command_to_measure();
      answer_.notes.emplace_back(
          "`deploy` takes only settings that were measured. For that, describe your cluster in "
          "site.yaml (`ibccsweep init hardware` writes one to edit), and run the command below.");
      return;
    }
    answer_.next_command =
        fmt::format("ibccsweep deploy {} --site {}", shell_word(config.string()),
                    shell_word(fabric_.changes_hardware() ? request_.fabric.source : "site.yaml"));
    if (results.is_simulated()) {
      answer_.notes.emplace_back(
          "This was a rehearsal, so its flows were simulated. `deploy` takes its config only on a "
          "rehearsal site; for your cluster, run `tune` with that site's own file.");
    }
  }

  void conclude(const std::unique_ptr<StageFindings>& checked) {
    const auto passed = checked->harmless_gains();
    const auto measured = fabric_.measured_site() && !passed.empty() ? measure(*checked) : nullptr;
    if (fabric_.measured_site() && passed.empty()) {
      give_up("No candidate has passed in the model, so the fabric was not touched.");
    }
    if (measured) report_failed_trials(*measured, answer_);
    const StageFindings& last = measured ? *measured : *checked;
    answer_.simulated = last.results().is_simulated();
    if (const auto winners = last.harmless_gains(); winners.empty()) {
      advise_keep(last, answer_);
    } else {
      propose(last, *winners.front());
      say_how_soon(*checked, last.candidate(*winners.front()), answer_);
    }
    if (measured) compare_with_model(*checked, *measured, answer_);
    if (last.results().had_stand_in()) answer_.notes.emplace_back(kStandInNotice);
    if (last.results().lacks_verification()) answer_.notes.emplace_back(kUnverifiedNotice);
    const Standing& simulated = passed.empty() ? checked->baseline() : *passed.front();
    compare_with_cc_off(*checked, simulated, answer_);
    compare_with_own_level(*checked, simulated, answer_);
  }

  const TuneRequest& request_;
  TunedFabric fabric_;
  TuningSpace space_;
  Recommendation answer_;
};

}  // namespace

unsigned TuneRequest::budget_for(const TunedFabric& tuned) const {
  return budget.value_or(tuned.roles().host_count() < 16 ? 150 : 250);
}

Recommendation tune(const TuneRequest& request) {
  require_free_directory(request.directory);
  return Tuning(request).run();
}

std::map<std::string, std::string> starter_files(const FabricOptions& options) {
  const TunedFabric fabric(options, "");
  if (fabric.obstacle()) {
    throw InputError("there is nothing to search for on this fabric. {}", *fabric.obstacle());
  }
  const TuneRequest usual;
  ScenarioCampaign stage =
      search_stage(fabric, fabric.space(), usual.tolerance, usual.budget_for(fabric));
  std::ranges::copy(fabric.assumptions(), std::back_inserter(stage.heading));
  stage.heading.insert(stage.heading.end(), {"  ibccsweep run campaign.yaml -o results",
                                             "  ibccsweep best results --conf tuned.conf"});
  auto files = fabric.files();
  files["site.yaml"] = files.extract(TunedFabric::kSiteFile).mapped();
  files[kCampaignFile] = stage.to_yaml(fabric.model_site(), "site.yaml");
  return files;
}

}  // namespace ibccsweep::tuning
