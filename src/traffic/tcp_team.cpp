#include "traffic/tcp_team.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <deque>

#include "support/environment.hpp"
#include "support/number.hpp"
#include "support/signals.hpp"
#include "traffic/sockets.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

// The leader speaks first, so that the token never goes to another service on the same port. The
// answer has a fixed length: the padded token, a fingerprint of the flows, and the rank.
constexpr std::string_view kGreeting = "ibccsweep-flows 2\n";
constexpr std::size_t kShortestToken = 16;
constexpr std::size_t kTokenWidth = 64;
constexpr std::size_t kPlanWidth = 16;
constexpr std::size_t kRankWidth = 8;
constexpr std::size_t kAnswerWidth = kTokenWidth + kPlanWidth + kRankWidth;
constexpr Seconds kTimeToAssemble = 2min;

std::string credentials_for(const TrafficOptions& options) {
  const std::string token = environment_value(kTokenVariable).value_or("");
  if (token.size() < kShortestToken || token.size() > kTokenWidth) {
    throw InputError("set {} to a secret of {} to {} characters, the same on every host",
                     kTokenVariable, kShortestToken, kTokenWidth);
  }
  const TrafficOptions shared{.plan = options.plan, .until_input = options.until_input};
  std::uint64_t fingerprint = 0;
  for (const char byte : join(shared.arguments(), " ")) {
    fingerprint = (fingerprint * 1'099'511'628'211) + static_cast<unsigned char>(byte);
  }
  return fmt::format("{}{}{:016x}", token, std::string(kTokenWidth - token.size(), '\0'),
                     fingerprint);
}

/// Compares in constant time, so that the timing does not tell how much of a guess was right.
bool same_token(std::string_view a, std::string_view b) {
  unsigned difference = 0;
  for (std::size_t i = 0; i < kTokenWidth; ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

/// Fills `text` up to `width` bytes with what has arrived. Returns false if the peer is gone.
bool read_some(const Descriptor& socket, std::string& text, std::size_t width) {
  std::string buffer(width - text.size(), '\0');
  const ssize_t count = ::recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count > 0) text.append(buffer, 0, count);
  return count > 0 || (count < 0 && errno == EAGAIN);
}

/// Greets connections, and collects their answers side by side.
class Reception {
 public:
  struct Caller {
    Descriptor socket;
    std::string answer;
  };

  Reception(Descriptor listener, std::size_t room) : listener_(std::move(listener)), room_(room) {}

  /// Waits a little, and returns those whose answer is now whole.
  std::vector<Caller> poll() {
    std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}};
    for (const Caller& caller : callers_) watched.push_back({caller.socket.get(), POLLIN, 0});
    ::poll(watched.data(), watched.size(), 100);

    std::vector<Caller> answered;
    for (std::size_t i = 1; Caller & caller : callers_) {
      if (watched[i++].revents == 0) continue;
      if (!read_some(caller.socket, caller.answer, kAnswerWidth)) caller.socket.close();
      if (caller.answer.size() == kAnswerWidth) answered.push_back(std::move(caller));
    }
    std::erase_if(callers_, [](const Caller& caller) { return !caller.socket; });

    if (Descriptor socket = accept_from(listener_)) {
      ::send(socket.get(), kGreeting.data(), kGreeting.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      callers_.push_back({std::move(socket)});
      if (callers_.size() > room_) callers_.pop_front();
    }
    return answered;
  }

 private:
  Descriptor listener_;
  std::size_t room_;
  std::deque<Caller> callers_;
};

}  // namespace

std::size_t TcpTeam::own_rank(const TrafficOptions& options) {
  std::optional<std::size_t> rank = options.rank;
  // The innermost launcher's variable comes first, because mpirun may run within a Slurm job.
  for (const char* name :
       {"IBCCSWEEP_RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (!rank) rank = to_unsigned(environment_value(name).value_or(""));
  }
  if (!rank) throw InputError("no launcher has given this process a rank; pass --rank");
  if (const std::size_t size = options.plan.hosts().size(); *rank >= size) {
    throw InputError("there is no rank {}, because the flows name only {}", *rank,
                     counted(size, "host"));
  }
  return *rank;
}

TcpTeam::TcpTeam(const TrafficOptions& options)
    : Team(own_rank(options), options.plan.hosts().size()),
      hosts_(options.plan.hosts()),
      credentials_(credentials_for(options)),
      channels_(size()) {
  if (leads()) {
    admit_all(options, after(kTimeToAssemble));
  } else {
    join_leader(options, after(kTimeToAssemble));
  }
}

void TcpTeam::admit_all(const TrafficOptions& options, Deadline deadline) {
  constexpr std::size_t kMostStrangers = 256;
  allow_many_descriptors();
  Reception reception(listen_on(options.control_port, options.all_local), size() + kMostStrangers);
  for (std::size_t joined = 1; joined < size();) {
    if (passed(deadline)) {
      Strings absent;
      for (std::size_t peer = 1; peer < size(); ++peer) {
        if (!channels_[peer]) absent.push_back(hosts_[peer]);
      }
      throw Error("{} did not reach TCP port {} within {}; is a firewall in the way?",
                  join_some(absent, 8), options.control_port, format_duration(kTimeToAssemble));
    }
    for (auto& [socket, answer] : reception.poll()) {
      if (!same_token(answer, credentials_)) continue;
      const std::size_t peer = to_unsigned(answer.substr(credentials_.size())).value_or(0);
      if (!answer.starts_with(credentials_) || peer >= size()) {
        throw Error("rank {} was started with other flows or times than rank 0", peer);
      }
      if (peer == 0 || channels_[peer]) throw Error("two processes claim rank {}", peer);
      channels_[peer].emplace(std::move(socket));
      send(peer, "");
      ++joined;
    }
  }
}

void TcpTeam::join_leader(const TrafficOptions& options, Deadline deadline) {
  const std::string leader = options.address_of(0);
  Descriptor socket = connect_to(leader, options.control_port, deadline);
  std::string greeting;
  while (greeting.size() < kGreeting.size() && kGreeting.starts_with(greeting) &&
         wait_readable(socket.get(), deadline) && read_some(socket, greeting, kGreeting.size())) {
  }
  if (greeting != kGreeting) {
    throw Error(
        "the program on TCP port {} of {} is not rank 0 of this release of ibccsweep; install one "
        "release on all hosts, or choose another control port",
        options.control_port, leader);
  }
  write_all(socket.get(), fmt::format("{}{:0{}}", credentials_, rank(), kRankWidth), leader);
  if (!channels_[0].emplace(std::move(socket)).receive(deadline)) {
    throw Error(
        "rank 0 on {} did not admit us; check that {} and the flows are the same on that host",
        leader, kTokenVariable);
  }
}

const Channel& TcpTeam::channel(std::size_t peer) const {
  const auto& known = channels_.at(peer);
  if (!known) throw Error("there is no connection to {}", hosts_[peer]);
  return *known;
}

void TcpTeam::send(std::size_t to, std::string_view message) {
  if (!channel(to).send(message)) throw Error("lost the connection to {}", hosts_[to]);
}

std::string TcpTeam::receive(std::size_t from) {
  if (auto message = channel(from).receive()) return std::move(*message);
  throw Error("lost the connection to {}", hosts_[from]);
}

bool TcpTeam::leader_has_spoken() { return wait_readable(channel(0).descriptor(), Clock::now()); }

}  // namespace ibccsweep
