#include "operate/tune/tune.hpp"

#include "fabric/emulator/emulator.hpp"
#include "operate/campaign_run.hpp"
#include "operate/tune/answer.hpp"
#include "operate/tune/directory.hpp"
#include "operate/tune/plateau.hpp"
#include "operate/winner_config.hpp"
#include "report/caveats.hpp"
#include "report/export/json_views.hpp"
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

class Tuning {
 public:
  explicit Tuning(const TuneRequest& request)
      : request_(request),
        subject_(request.subject, request.directory),
        space_(subject_.space()),
        answer_{.mechanism = std::string(subject_.mechanism().identity.name),
                .assumptions = subject_.assumptions()} {}

  Recommendation run() && {
    if (subject_.changes_hardware() && !request_.confirmed && !is_terminal(Stream::in)) {
      throw InputError(
          "tune will change this site's fabric for a while, and there is no terminal to ask on; "
          "pass --yes to agree");
    }
    claim_directory(request_, subject_);
    for (const std::string& warning : subject_.warnings()) log::warning("{}", warning);
    try {
      if (subject_.obstacle()) {
        give_up(*subject_.obstacle());
      } else {
        conclude(check(rank(search())));
      }
    } catch (const WindowClosed&) {
      answer_.is_finished = false;
      answer_.verdict =
          "Keep what you have for now: the time was up before there was an answer. Run the same "
          "command to go on, with a longer --for if no trial has fitted in.";
    }
    answer_.notes.insert(answer_.notes.end(), subject_.warnings().begin(),
                         subject_.warnings().end());
    replace_file(request_.directory / kRecommendationFile, to_json(answer_));
    if (has_results(request_.directory)) {
      write_report_or_warn(read_results(request_.directory), request_.directory);
    }
    return std::move(answer_);
  }

 private:
  /// Runs or resumes it. `folder` is empty for the last stage.
  [[nodiscard]] Path run_stage(Stage stage, const std::string& folder,
                               const std::optional<Path>& from = std::nullopt) const {
    Path directory = folder.empty() ? request_.directory : request_.directory / folder;
    if (stage.site.empty()) {
      stage.site = fmt::format("{}{}", folder.empty() ? "" : "../", Subject::kSiteFile);
    }
    if (stage.candidates.empty()) {
      require_same(request_.directory, directory / kCampaignFile, stage.text());
    }
    write_stage(directory, kCampaignFile, stage.text());
    // A stage with no scenarios only records a verdict that is final already.
    const auto window_end = stage.scenarios.empty() ? std::nullopt : request_.window_end;
    const RunRequest run{
        .files = {.campaign = directory / kCampaignFile, .emulated_topology = emulated_topology()},
        .results = directory,
        .policy = {.window_end = window_end, .stage = stage.name},
        .extend = true,
        .confirmed = request_.confirmed,
        .jobs = available_cores(),
        .from = from};
    try {
      if (run_campaign(run).is_finished) return directory;
    } catch (const WindowTooShort& error) {
      log::warning("{}", error.what());
    }
    throw WindowClosed();
  }

  void give_up(const std::string& reason) {
    answer_.verdict = "Keep what you have. " + reason;
    (void)run_stage({.name = "tune",
                     .comment = reason,
                     .space = space_,
                     .candidates = {Candidate(space_.axes.size())}},
                    "");
  }

  /// The leaders among the harmless gains. If there are none, the point that came closest.
  std::vector<Candidate> search() {
    std::vector<Tradeoff> gains;
    Candidate closest;
    std::optional<Path> latest_gains;  // each stage starts from the last that found any
    // Returns whether the best that it found needs a wider space.
    const auto look = [&](const Stage& stage, const std::string& folder) {
      const StageFindings found(stage, run_stage(stage, folder, latest_gains));
      const auto leaders = found.harmless_gains();
      for (const Standing* leader : leaders) gains.push_back(found.tradeoff(*leader));
      if (!leaders.empty()) latest_gains = request_.directory / folder;
      const auto best = std::ranges::max_element(
          found.standings().points, {},
          [&](const auto& point) { return found.tradeoff(point.second).gain_less_loss(); });
      closest = found.candidate(best->second);
      return found.reaches_limit(leaders.empty() ? best->second : *leaders.front());
    };
    const auto searching = [&](unsigned budget) {
      return search_stage(subject_.suite(), space_, "", request_.tolerance * kSearchShare, budget);
    };

    const unsigned budget = request_.budget_for(subject_);
    if (!space_.first_guesses.empty()) look(guess_stage(searching(budget)), "guesses");
    if (look(searching(budget), "search")) {
      answer_.notes.emplace_back(
          "The senders of a hotspot reached the end of their table, so longer tables were searched "
          "too.");
      space_ = subject_.space(true);
      look(searching(std::max(budget / 3, 10U)), "search-wider");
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
    const Stage stage{
        .name = "plateau",
        .comment = "Tries the settings that are one step from each leader of the search.",
        .space = space_,
        .candidates = {points.begin(), points.end()},
        .scenarios = subject_.suite().for_plateau(),
        .tolerance = std::min(2 * request_.tolerance, 0.9)};
    const StageFindings found(stage, run_stage(stage, stage.name));
    std::map<Candidate, double> worth;
    for (const Standing* point : found.standings().ranked()) {
      worth[found.candidate(*point)] = found.victim_factor(*point);
    }
    return by_plateau(leaders, space_, worth);
  }

  /// Takes on a few more leaders at a time, until one passes.
  [[nodiscard]] std::unique_ptr<StageFindings> check(const std::vector<Candidate>& leaders) const {
    const std::string folder = subject_.measured_site() ? "check" : "";
    const Path directory = request_.directory / folder;
    Stage stage{.name = "check",
                .comment =
                    "Checks the leaders of the search on hosts that it never saw, under other "
                    "assumptions, and on the whole fabric.",
                .space = space_,
                .scenarios = subject_.suite().for_check(),
                .tolerance = request_.tolerance,
                .schedule = "search: {seed: 2, drop_early: true}",
                .tries_cc_off = !subject_.cc_options().empty()};
    for (std::size_t count = has_results(directory) ? read_results(directory).latest().space.size()
                                                    : kCheckedTogether;
         ; count += kCheckedTogether) {
      stage.candidates = leaders;
      stage.candidates.resize(std::min(count, leaders.size()));
      auto found = std::make_unique<StageFindings>(stage, run_stage(stage, folder));
      if (count >= leaders.size() || !found->harmless_gains().empty()) return found;
    }
  }

  [[nodiscard]] std::unique_ptr<StageFindings> measure(const StageFindings& checked) const {
    Stage stage{.name = "measure",
                .comment = "Measures the candidates that have passed in the model.",
                .site = subject_.measured_site().value_or(""),
                .space = space_,
                .scenarios = subject_.suite().for_check(),
                .tolerance = request_.tolerance,
                .schedule = "repeats: 3"};
    std::erase_if(stage.scenarios,
                  [](const Scenario& scenario) { return !scenario.is_for_hardware; });
    for (const Standing* passed : checked.harmless_gains()) {
      stage.candidates.push_back(checked.candidate(*passed));
    }
    return std::make_unique<StageFindings>(stage, run_stage(stage, ""));
  }

  /// The same request, for a site file that is still to be written.
  [[nodiscard]] std::string command_to_measure() const {
    const Path directory = (request_.directory / "").lexically_normal().parent_path();
    std::string command =
        fmt::format("ibccsweep tune site.yaml -o {}", shell_word(directory.string() + "-measured"));
    if (const auto& hosts = request_.subject.hosts) {
      command += " --hosts " + shell_word(join(*hosts, ","));
    }
    if (const auto& name = request_.subject.mechanism) {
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
        subject_.measured_site() ? Recommendation::Advice::deploy : Recommendation::Advice::try_it;
    advise_change(findings, winner, config, answer_);
    for (const Path& kept : write_unless_edited(rendered)) {
      answer_.notes.push_back(fmt::format(
          "{0} is not as `tune` would write it, and was left as it is. These figures are not of "
          "your changes to it. To have it written again, delete it.",
          kept.string()));
      log::warning("{}", answer_.notes.back());
    }

    if (!subject_.measured_site()) {
      answer_.next_command = command_to_measure();
      answer_.notes.emplace_back(
          "`deploy` takes only settings that were measured. For that, describe your cluster in "
          "site.yaml (`ibccsweep init hardware` writes one to edit), and run the command below.");
      return;
    }
    answer_.next_command = fmt::format(
        "ibccsweep deploy {} --site {}", shell_word(config.string()),
        shell_word(subject_.changes_hardware() ? request_.subject.source : "site.yaml"));
    if (results.is_simulated()) {
      answer_.notes.emplace_back(
          "This was a rehearsal, so its flows were simulated. `deploy` takes its config only on a "
          "rehearsal site; for your cluster, run `tune` with that site's own file.");
    }
  }

  void conclude(const std::unique_ptr<StageFindings>& checked) {
    const auto passed = checked->harmless_gains();
    const auto measured = subject_.measured_site() && !passed.empty() ? measure(*checked) : nullptr;
    if (subject_.measured_site() && passed.empty()) {
      give_up("No candidate has passed in the model, so the fabric was not touched.");
    }
    const StageFindings& last = measured ? *measured : *checked;
    answer_.simulated = last.results().is_simulated();
    if (const auto winners = last.harmless_gains(); winners.empty()) {
      advise_keep(last, request_.tolerance, answer_);
    } else {
      propose(last, *winners.front());
      say_how_soon(*checked, last.candidate(*winners.front()), answer_);
    }
    if (measured) compare_with_model(*checked, *measured, answer_);
    if (last.results().had_stand_in()) answer_.notes.emplace_back(kStandInNotice);
    if (last.results().lacks_verification()) answer_.notes.emplace_back(kUnverifiedNotice);
    const Standing& simulated = passed.empty() ? checked->baseline() : *passed.front();
    compare_with_cc_off(*checked, simulated, request_.tolerance, answer_);
    compare_with_own_level(*checked, simulated, answer_);
  }

  const TuneRequest& request_;
  Subject subject_;
  TuningSpace space_;
  Recommendation answer_;
};

}  // namespace

unsigned TuneRequest::budget_for(const Subject& fabric) const {
  return budget.value_or(fabric.survey().host_count() < 16 ? 150 : 250);
}

Recommendation tune(const TuneRequest& request) {
  require_free_directory(request.directory);
  return Tuning(request).run();
}

std::map<std::string, std::string> starter_files(const SubjectOptions& options) {
  const Subject subject(options, "");
  if (subject.obstacle()) {
    throw InputError("there is nothing to search for on this fabric. {}", *subject.obstacle());
  }
  const TuneRequest usual;
  Stage stage = search_stage(subject.suite(), subject.space(), "site.yaml", usual.tolerance,
                             usual.budget_for(subject));
  stage.comment +=
      "\n# " + join(subject.assumptions(), "\n# ") +
      "\n#   ibccsweep run campaign.yaml -o results\n#   ibccsweep best results --conf tuned.conf";
  auto files = subject.files();
  files["site.yaml"] = files.extract(Subject::kSiteFile).mapped();
  files[kCampaignFile] = stage.text();
  return files;
}

}  // namespace ibccsweep::tuning
