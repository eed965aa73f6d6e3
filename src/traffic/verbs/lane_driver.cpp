#include "traffic/verbs/lane_driver.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "traffic/round_progress.hpp"
#include "traffic/round_timer.hpp"

namespace ibccsweep {
namespace {

using Role = Lane::Role;

/// This rank's part in one collective.
class VerbsCollective {
 public:
  VerbsCollective(const FlowEnd& end, const CollectivePlace& place)
      : progress_(place.round, place.rank, end.lanes()),
        timer_(RoundTimer::of_collective(end, place)),
        lanes_to_(place.round.ranks) {}

  void add_lane(Lane& lane, const FlowEnd& end, const CollectivePlace& place) {
    std::vector<Lane*>& lanes = lanes_to_[place.peer];
    // The root of a gather sends its word to go ahead back along the first lane of each flow.
    if (end.sends || (place.round.collective == Collective::gather && lanes.empty())) {
      lanes.push_back(&lane);
    }
  }

  RoundProgress& progress() { return progress_; }

  /// Begins every step that is due. Returns whether the other ranks may still need this one.
  bool advance(Window& window) {
    while (!window.is_over() || timer_.rounds_ended() == 0) {
      if (timer_.is_due(window)) {
        timer_.begin();
        begin_step();
      }
      if (!timer_.is_running() || !progress_.step_is_done()) return true;
      if (progress_.is_last_step()) {
        timer_.end(window);
      } else {
        begin_step();
      }
    }
    timer_.end(window);
    return false;
  }

 private:
  void begin_step() {
    const RankRange peers = progress_.begin_step();
    for (std::size_t i = 0; i < peers.count; ++i) {
      for (Lane* lane : lanes_to_[(peers.first + i) % lanes_to_.size()]) lane->post();
    }
  }

  RoundProgress progress_;
  RoundTimer timer_;
  std::vector<std::vector<Lane*>> lanes_to_;  ///< by rank within the collective
};

class LaneDriver {
 public:
  LaneDriver(std::span<Lane> lanes, std::span<const FlowEnd> ends, Window& window)
      : lanes_(lanes), ends_(ends), window_(window), states_(lanes.size()) {
    for (std::size_t index = 0; index < lanes_.size(); ++index) prepare(index);
  }

  void run(std::span<const Rail> rails) {
    if (unsettled_ == 0 && collectives_.empty()) return;
    fill_send_queues();
    std::array<ibv_wc, 16> room{};
    unsigned idle_polls = 0;
    for (bool busy = do_what_is_due(); busy;) {
      for (const Rail& rail : rails) {
        const std::span<ibv_wc> completions = rail.poll(room);
        // Reading the clock costs more than a poll.
        if (completions.empty() && ++idle_polls % 64 != 0) continue;
        open_ = window_.tick();
        for (const ibv_wc& completion : completions) complete(completion);
        busy = do_what_is_due();
      }
    }
    for (LaneState& state : states_) {
      if (state.bursts) state.bursts->end(window_);
    }
  }

 private:
  struct LaneState {
    bool settled = false;    ///< It has done all that the end of a step waits for.
    Clock::time_point sent;  ///< of a probe
    std::optional<RoundTimer> bursts;
    VerbsCollective* collective = nullptr;
    std::size_t peer = 0;  ///< The other host's rank within the collective.
  };

  void prepare(std::size_t index) {
    Lane& lane = lanes_[index];
    LaneState& state = states_[index];
    const FlowEnd& end = ends_[lane.end];
    if (lane.role == Role::target) return;
    if (lane.role == Role::collective && end.place) {
      state.collective = &collectives_.try_emplace(end.flow.group, end, *end.place).first->second;
      state.collective->add_lane(lane, end, *end.place);
      state.peer = end.place->peer;
      return;
    }
    ++unsettled_;
    if (lane.role == Role::burst) state.bursts = RoundTimer::of_bursts(end, lane.end, index);
    if (lane.role != Role::stream) resting_.push_back(index);
  }

  /// Posts the first writes in turns, so that all flows start at once however many there are.
  void fill_send_queues() {
    const unsigned deepest = std::ranges::max_element(lanes_, {}, &Lane::batches)->batches;
    for (unsigned turn = 0; turn < deepest; ++turn) {
      for (Lane& lane : lanes_) {
        if (lane.role == Role::stream && turn < lane.batches) lane.post();
      }
    }
  }

  void complete(const ibv_wc& completion) {
    const std::size_t index = completion.wr_id;
    Lane& lane = lanes_[index];
    LaneState& state = states_[index];
    if (completion.status != IBV_WC_SUCCESS) {
      throw Error("{}: an RDMA write failed: {}", ends_[lane.end].label,
                  ibv_wc_status_str(completion.status));
    }
    if ((completion.opcode & IBV_WC_RECV) != 0) {
      lane.pair.post_receive(index);
      return state.collective->progress().receive_part(state.peer);
    }
    if (lane.role == Role::probe) {
      window_.probe(lane.end, state.sent);
      if (open_) return resting_.push_back(index);
    } else {
      if (lane.role == Role::stream && open_) lane.post();
      if (ends_[lane.end].sends) window_.count(lane.end, lane.batch.size() * lane.source.length);
    }
    if (state.collective != nullptr) return state.collective->progress().acknowledge_part();
    if (state.bursts) {
      state.bursts->end(window_);
      if (open_) resting_.push_back(index);
    }
    if (!std::exchange(state.settled, true)) --unsettled_;
  }

  /// Returns whether there is more to wait for.
  bool do_what_is_due() {
    if (!resting_.empty()) std::erase_if(resting_, [&](std::size_t index) { return wake(index); });
    bool busy = open_ || unsettled_ > 0;
    for (auto& [group, collective] : collectives_) busy = collective.advance(window_) || busy;
    return busy;
  }

  /// Sends a resting lane's next probe or burst if it is due, and returns whether it was.
  bool wake(std::size_t index) {
    LaneState& state = states_[index];
    if (state.bursts) {
      if (!state.bursts->is_due(window_) || (!open_ && state.settled)) return false;
      state.bursts->begin();
    } else {
      if (open_ && window_.now() < state.sent + kProbeGap) return false;
      state.sent = Clock::now();
    }
    lanes_[index].post();
    return true;
  }

  std::span<Lane> lanes_;
  std::span<const FlowEnd> ends_;
  Window& window_;
  bool open_ = true;
  std::vector<LaneState> states_;
  std::map<std::size_t, VerbsCollective> collectives_;  ///< by group
  std::vector<std::size_t> resting_;
  std::size_t unsettled_ = 0;
};

}  // namespace

void drive_lanes(std::span<Lane> lanes, std::span<const FlowEnd> ends, std::span<const Rail> rails,
                 Window& window) {
  LaneDriver(lanes, ends, window).run(rails);
}

}  // namespace ibccsweep
