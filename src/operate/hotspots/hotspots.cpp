#include "operate/hotspots/hotspots.hpp"

#include "fabric/emulator/emulator.hpp"
#include "operate/hotspots/cc_watcher.hpp"
#include "operate/hotspots/job_source.hpp"
#include "operate/hotspots/seen_campaign.hpp"
#include "report/export/exports.hpp"
#include "report/hotspot_wording.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

class Watcher {
 public:
  Watcher(const WatchRequest& request, const Campaign& campaign,
          std::optional<WatchSummary> earlier)
      : request_(request),
        campaign_(campaign),
        earlier_(std::move(earlier)),
        jobs_(campaign, request.job_list),
        fabric_(campaign),
        watch_(fabric_.routed()),
        cc_(campaign, fabric_) {}

  HotspotReport run() {
    const Seconds every = start();
    const Deadline end = fabric_.began() + in_ticks(request_.length);
    try {
      keep();
      for (bool is_last = false; !is_last;) {
        // A reading that is late does not hurry the next, and the last is never a sliver.
        const Seconds for_gets(static_cast<double>(gets() - gets_at_last_reading_) /
                               kMostGetsPerSecond);
        Deadline next = last_reading_ + in_ticks(std::max(every, for_gets));
        is_last = std::max(next, Clock::now()) + in_ticks(every / 2) >= end;
        if (is_last) next = std::max(end, last_reading_ + in_ticks(for_gets));
        pause_for(next - Clock::now());
        take_reading(Clock::now() < next + in_ticks(every / 10) ? next : Clock::now());
        if (!is_last && !jobs_.is_due()) continue;
        give_jobs();
        if (is_last || cc_.is_due(waiting_.size())) {
          cc_.annotate(waiting_, watch_);
          add_waiting_readings();
        }
        if (!is_last && passed(next_keeping_)) keep();
      }
    } catch (const Interrupted&) {
      for (FabricReading& reading : waiting_) reading.is_blind_to_cc = cc_.is_cc_on();
      if (watch_.readings() + waiting_.size() == 0 ||
          (!cc_.is_cc_on() && Clock::now() > last_reading_ + in_ticks(every / 2))) {
        take_reading(Clock::now());
        waiting_.back().is_blind_to_cc = cc_.is_cc_on();
      }
      add_waiting_readings();
      was_interrupted_ = true;
    }
    const Uninterruptible shield;
    return report();
  }

 private:
  static Clock::duration in_ticks(Seconds span) {
    return std::chrono::duration_cast<Clock::duration>(span);
  }
  [[nodiscard]] std::size_t gets() const { return fabric_.site().port().requests_sent(); }

  /// Returns the time between readings.
  Seconds start() {
    gets_at_start_ = gets_at_last_reading_ = gets();
    fabric_.start();
    // The ports are read one after the other, so the middle of that time fits them best.
    began_ = std::chrono::system_clock::now() - ((Clock::now() - fabric_.began()) / 2);
    last_reading_ = fabric_.began();

    const Subnet& subnet = fabric_.site().subnet();
    const std::size_t each =
        fabric_.gets_for_a_reading() + (cc_.is_cc_on() ? subnet.ports.size() : 0);
    const Seconds every =
        std::min(request_.every.value_or(usual_time_between_readings(request_.length, each)),
                 request_.length);
    const double rate = static_cast<double>(each) / every.count();
    log::info(
        "watching {} for {}, with a reading every {} and about {} Gets in a second{}",
        subnet.topology.summary(), format_duration(request_.length), format_duration(every),
        grouped(std::llround(std::min(rate, kMostGetsPerSecond))),
        rate > kMostGetsPerSecond ? ", which is the limit, so readings may be further apart" : "");
    return every;
  }

  /// `due` is the time from which the next reading is counted.
  void take_reading(Clock::time_point due) {
    last_reading_ = due;
    gets_at_last_reading_ = gets();
    const Uninterruptible shield;
    waiting_.push_back(fabric_.read());
    waiting_.back().jobs = last_jobs_;
    ++readings_since_jobs_;
  }

  /// A reading waits for an answer from after its end. By an older one, a job that has ended would
  /// be blamed for what the next one does on its hosts.
  void give_jobs() {
    last_jobs_ = jobs_.since_last_call(fabric_);
    for (FabricReading& reading :
         std::span(waiting_).last(std::exchange(readings_since_jobs_, 0))) {
      reading.jobs = last_jobs_;
    }
  }

  void add_waiting_readings() {
    for (const FabricReading& reading : waiting_) {
      watch_.add(reading);
      const auto place = [&](const Episode& episode) {
        return describe_place(fabric_.routed().topology, fabric_.names(), episode);
      };
      for (const Episode& episode : watch_.log().ended()) {
        log::info("{}", trim(fmt::format("congestion {} has ended after {}. {}", place(episode),
                                         format_duration(episode.end - episode.start),
                                         describe_causes(episode))));
      }
      for (const Episode* episode : watch_.log().begun()) {
        log::info("{}", trim(fmt::format("congestion has begun {}. {}", place(*episode),
                                         describe_causes(*episode))));
      }
    }
    waiting_.clear();
  }

  void keep() {
    // Writing the result takes at most a fiftieth of the time.
    constexpr double kRestAfterKeeping = 50;
    const auto start = Clock::now();
    try {
      request_.keep(report());
    } catch (const Error& error) {
      if (!std::exchange(has_failed_to_keep_, true)) {
        log::warning("the watch goes on, but cannot save its result so far: {}", error.what());
      }
    }
    next_keeping_ =
        after(std::max<Seconds>(Seconds(0.5), kRestAfterKeeping * (Clock::now() - start)));
  }

  [[nodiscard]] HotspotReport report() const {
    HotspotReport report = watch_.report();
    report.names = fabric_.names();
    report.began = began_;
    report.gets = gets() - gets_at_start_;
    report.knows_jobs = jobs_.knows_jobs();
    if (earlier_) report.change.emplace(*earlier_, report.summary);
    Strings& notes = report.notes = fabric_.notes();
    std::ranges::move(jobs_.notes(), std::back_inserter(notes));
    if (!cc_.failure().empty()) {
      notes.push_back(
          fmt::format("CC is on, and whom it slows could not always be read: {}.", cc_.failure()));
    }
    if (was_interrupted_) notes.emplace_back("A signal ended the watch early.");
    if (emulated_topology()) {
      notes.emplace_back("This is an emulated fabric, so its traffic is simulated.");
    }
    try {
      if (request_.campaign) {
        notes.push_back(
            write_seen_campaign(report, fabric_.routed().routes, campaign_, *request_.campaign));
      }
    } catch (const Error& error) {  // The rest of a day's watch must not be lost for that.
      notes.push_back(fmt::format("No campaign was written: {}.", error.what()));
    }
    return report;
  }

  const WatchRequest& request_;
  const Campaign& campaign_;
  std::optional<WatchSummary> earlier_;
  JobSource jobs_;
  WatchedFabric fabric_;
  Watch watch_;
  CcWatcher cc_;

  WallTime began_;
  Clock::time_point last_reading_;
  std::size_t gets_at_start_ = 0;
  std::size_t gets_at_last_reading_ = 0;
  std::shared_ptr<const JobMap> last_jobs_ = jobs_.since_last_call(fabric_);
  std::vector<FabricReading> waiting_;  ///< for their jobs, or for what CC has done meanwhile
  std::size_t readings_since_jobs_ = 0;
  Deadline next_keeping_;
  bool has_failed_to_keep_ = false;
  bool was_interrupted_ = false;
};

}  // namespace

Seconds usual_time_between_readings(Seconds length, std::size_t gets) {
  // Forty readings show the course of a short watch, and ten seconds that of a checkpoint.
  constexpr double kReadings = 40;
  constexpr Seconds kShortest(0.25);
  constexpr Seconds kLongest(10);
  constexpr double kUsualGetsPerSecond = kMostGetsPerSecond / 4;
  return std::max(std::clamp(length / kReadings, kShortest, kLongest),
                  Seconds(static_cast<double>(gets) / kUsualGetsPerSecond));
}

HotspotReport watch_hotspots(const WatchRequest& request) {
  const Campaign campaign = load_hardware_site(request.site);
  if (request.campaign) require_room_for_campaign(*request.campaign);
  std::optional<WatchSummary> earlier;
  if (request.against) earlier = read_watch_summary(load_source(*request.against));
  return Watcher(request, campaign, std::move(earlier)).run();
}

}  // namespace ibccsweep
