#include "fabric/mad/mad_exchange.hpp"

#include <infiniband/mad.h>

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "support/time.hpp"

namespace ibccsweep {
namespace {

constexpr int kMostBusyAnswers = 9;  // with pauses that double from 2 ms
constexpr int kMostRedirections = 2;

/// Returns a key that is the same for all requests to one agent of one device.
std::uint64_t agent_key(const Request& request) {
  const Mad& mad = request.mad;
  std::uint64_t key = raw(request.lid);
  if (mad.mad_class() == MadClass::subnet_by_path) {
    constexpr std::uint64_t kLargePrime = 0x100000001b3;
    for (const std::uint8_t hop : mad.path()) key = (key * kLargePrime) ^ hop;
  }
  return key << 8 | raw(mad.mad_class());
}

class Exchange {
 public:
  Exchange(MadTransport& transport, std::vector<Request> requests, RetryPolicy patience)
      : transport_(transport),
        requests_(std::move(requests)),
        patience_(patience),
        replies_(requests_.size()) {
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      if (requests_[i].lid != Lid{}) enqueue({.request = i, .tries_left = patience.tries});
    }
  }

  std::vector<Reply> run() && {
    for (send_what_fits(); !flying_.empty() || !pausing_.empty(); send_what_fits()) await_one();
    return std::move(replies_);
  }

 private:
  struct Agent;

  struct Attempt {
    std::size_t request = 0;
    int tries_left = 0;
    int busy_answers = 0;
    int redirections = 0;
    Agent* agent = nullptr;
    Deadline deadline{};
  };

  struct Agent {
    std::vector<Attempt> queue;
    std::size_t sent = 0;  ///< of the queue
    std::size_t flying = 0;
    bool is_subnet_class = false;
    bool is_listed = false;  ///< among those that are ready
    bool has_answered = false;

    [[nodiscard]] bool is_ready() const {
      return sent < queue.size() && flying < in_flight::kToOneAgent;
    }
  };

  void enqueue(Attempt attempt) {
    const Request& request = requests_[attempt.request];
    Agent& agent = agents_[agent_key(request)];
    agent.is_subnet_class = request.mad.is_subnet_class();
    attempt.agent = &agent;
    agent.queue.push_back(attempt);
    list_if_ready(agent);
  }

  void list_if_ready(Agent& agent) {
    if (agent.is_ready() && !std::exchange(agent.is_listed, true)) {
      (agent.is_subnet_class ? ready_subnet_agents_ : ready_agents_).push_back(&agent);
    }
  }

  void send_what_fits() {
    while (!pausing_.empty() && passed(pausing_.begin()->first)) {
      enqueue(pausing_.extract(pausing_.begin()).mapped());
    }
    const auto has_room = [&] { return flying_.size() < in_flight::kInAll; };
    while (!ready_subnet_agents_.empty() && has_room() &&
           subnet_flying_ < in_flight::kOfSubnetClass) {
      send_one(ready_subnet_agents_);
    }
    while (!ready_agents_.empty() && has_room()) send_one(ready_agents_);
  }

  void send_one(std::deque<Agent*>& ready) {
    Agent& agent = *ready.front();
    if (!agent.is_ready()) {
      agent.is_listed = false;
      return ready.pop_front();
    }
    Attempt attempt = agent.queue[agent.sent++];
    const auto transaction = transport_.send(requests_[attempt.request], patience_.milliseconds);
    if (!transaction) return;
    // The kernel reports a timeout by itself, but ibsim's library has no timers.
    attempt.deadline = after(std::chrono::milliseconds(patience_.milliseconds));
    ++agent.flying;
    if (agent.is_subnet_class) ++subnet_flying_;
    flying_.emplace(*transaction, attempt);
  }

  void await_one() {
    Deadline until = flying_.empty() ? Deadline::max() : flying_.begin()->second.deadline;
    if (!pausing_.empty()) until = std::min(until, pausing_.begin()->first);
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now());
    // A timeout of 0 would block.
    if (const auto reply = transport_.receive(std::max(static_cast<int>(left.count()), 1))) {
      // An answer that comes after we gave up on it finds no attempt.
      if (auto found = flying_.extract(reply->mad.transaction())) land(found.mapped(), *reply);
    } else if (!flying_.empty() && passed(flying_.begin()->second.deadline)) {
      land(flying_.extract(flying_.begin()).mapped(), {});
    }
  }

  void land(Attempt attempt, const Reply& reply) {
    Agent& agent = *attempt.agent;
    --agent.flying;
    if (agent.is_subnet_class) --subnet_flying_;
    if (reply.answered) {
      agent.has_answered = true;
      take_answer(attempt, reply);
    } else if (--attempt.tries_left > 0) {
      // The retry goes first, so that a dead agent costs the tries of only one request.
      agent.queue[--agent.sent] = attempt;
    } else if (!agent.has_answered) {
      agent.sent = agent.queue.size();
    }
    list_if_ready(agent);
  }

  void take_answer(Attempt attempt, const Reply& reply) {
    replies_[attempt.request] = {true, reply.mad, attempt.redirections > 0};
    if (reply.is_busy()) {
      if (++attempt.busy_answers > kMostBusyAnswers) return;
      pausing_.emplace(after(std::chrono::milliseconds(1 << attempt.busy_answers)), attempt);
    } else if (reply.mad.status() == Mad::kRedirect && attempt.redirections < kMostRedirections) {
      // The answer is a ClassPortInfo. One with no LID redirects by GID, to another subnet.
      const Mad& info = reply.mad;
      if (info.field(IB_CPI_REDIRECT_LID_F) == 0) return;
      Request& request = requests_[attempt.request];
      request.lid = static_cast<Lid>(info.field(IB_CPI_REDIRECT_LID_F));
      request.redirection = {info.field(IB_CPI_REDIRECT_QP_F), info.field(IB_CPI_REDIRECT_QKEY_F),
                             info.field(IB_CPI_REDIRECT_SL_F)};
      ++attempt.redirections;
      enqueue(attempt);
    }
  }

  MadTransport& transport_;
  std::vector<Request> requests_;
  RetryPolicy patience_;
  std::vector<Reply> replies_;
  std::unordered_map<std::uint64_t, Agent> agents_;
  std::deque<Agent*> ready_agents_;
  std::deque<Agent*> ready_subnet_agents_;
  std::map<std::uint32_t, Attempt> flying_;  ///< by transaction, and so by age
  std::size_t subnet_flying_ = 0;
  std::multimap<Deadline, Attempt> pausing_;  ///< after a busy answer
};

}  // namespace

std::vector<Reply> exchange_mads(MadTransport& transport, std::vector<Request> requests,
                                 RetryPolicy patience) {
  return Exchange(transport, std::move(requests), patience).run();
}

}  // namespace ibccsweep
