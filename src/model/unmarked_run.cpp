#include "model/unmarked_run.hpp"

#include "model/network.hpp"
#include "support/value.hpp"

namespace ibccsweep::model {

std::shared_ptr<const Measurement> UnmarkedRun::find(const Network& network) const {
  const std::scoped_lock lock(mutex_);
  // Settings can join queue pairs into one sender, which changes the order of their packets.
  if (network.senders.size() != senders_ ||
      std::ranges::any_of(network.senders, &Sender::limited)) {
    return nullptr;
  }
  for (std::size_t link = 0; link < network.ports.size(); ++link) {
    if (find_in(peaks_, network.ports[link]) >= network.marks_from[link]) return nullptr;
  }
  return measurement_;
}

void UnmarkedRun::remember(const Network& network, std::shared_ptr<const Measurement> measurement) {
  const std::scoped_lock lock(mutex_);
  if (measurement_) return;
  measurement_ = std::move(measurement);
  senders_ = network.senders.size();
  for (Id channel = 0; channel < network.outputs.size(); ++channel) {
    std::uint32_t& peak = peaks_[network.port_of(channel)];
    peak = std::max(peak, network.outputs[channel].channel.peak);
  }
}

}  // namespace ibccsweep::model
