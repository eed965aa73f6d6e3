#include "traffic/team.hpp"

namespace ibccsweep {

Strings Team::gather(std::string message) {
  if (!leads()) {
    send(0, message);
    return {};
  }
  Strings messages{std::move(message)};
  for (std::size_t from = 1; from < size_; ++from) messages.push_back(receive(from));
  return messages;
}

std::string Team::scatter(Strings messages) {
  if (!leads()) return receive(0);
  for (std::size_t to = 1; to < size_; ++to) send(to, messages.at(to));
  return std::move(messages.at(0));
}

Clock::duration Team::clock_offset() {
  constexpr int kRoundTrips = 8;
  if (leads()) {
    for (std::size_t peer = 1; peer < size_; ++peer) {
      for (int trip = 0; trip < kRoundTrips; ++trip) {
        receive(peer);
        send(peer, std::to_string(Clock::now().time_since_epoch().count()));
      }
    }
    return {};
  }

  // The quickest trip leaves the least doubt about when the leader read its clock.
  Clock::duration quickest = Clock::duration::max();
  Clock::duration offset{};
  for (int trip = 0; trip < kRoundTrips; ++trip) {
    const auto asked = Clock::now();
    send(0, "");
    const Clock::time_point theirs(Clock::duration(std::stoll(receive(0))));
    if (const auto took = Clock::now() - asked; took < quickest) {
      quickest = took;
      offset = asked + took / 2 - theirs;
    }
  }
  return offset;
}

}  // namespace ibccsweep
