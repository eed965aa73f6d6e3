#include "fabric/mad/mad_exchange.hpp"

#include <random>

#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

/// Devices that answer in a random order, each with the modifier of the request as its data.
class ScriptedDevices : public MadTransport {
 public:
  explicit ScriptedDevices(unsigned seed) : random_(seed) {}

  std::optional<std::uint32_t> send(const Request& request, int /*timeout_ms*/) override {
    pending_.push_back(request);
    pending_.back().mad.set_transaction(++transaction_);
    ++sent[request.lid];
    most_to_one = std::max<std::size_t>(most_to_one,
                                        std::ranges::count(pending_, request.lid, &Request::lid));
    most_in_all = std::max(most_in_all, pending_.size());
    return transaction_;
  }

  std::optional<Reply> receive(int /*timeout_ms*/) override {
    if (pending_.empty()) return std::nullopt;
    std::swap(pending_.at(random_() % pending_.size()), pending_.back());
    const Request request = pending_.back();
    pending_.pop_back();
    return behave(request);
  }

  static Reply answer(const Request& request, unsigned status = 0) {
    Reply reply{true, request.mad.response(status)};
    reply.mad.put(Mad::kData, 4, request.mad.modifier());
    return reply;
  }

  std::function<Reply(const Request&)> behave = [](const Request& request) {
    return answer(request);
  };
  std::map<Lid, int> sent;
  std::size_t most_to_one = 0;
  std::size_t most_in_all = 0;

 private:
  std::mt19937 random_;
  std::vector<Request> pending_;
  std::uint32_t transaction_ = 0;
};

/// Makes `each` requests for every LID from 1 to `devices`, numbered by their modifiers.
std::vector<Request> numbered_requests(unsigned devices, unsigned each) {
  std::vector<Request> requests;
  for (unsigned i = 0; i < devices * each; ++i) {
    requests.push_back(
        {static_cast<Lid>(1 + (i / each)), Mad::request(Method::get, attribute::kTable, i)});
  }
  return requests;
}

TEST(MadExchange, EveryRequestGetsItsOwnReplyWithinTheLimitsInFlight) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    ScriptedDevices devices(seed);
    std::mt19937 random(seed);
    std::set<unsigned> troubled;  // each request is lost or meets a busy device at most once
    devices.behave = [&](const Request& request) {
      if (random() % 5 != 0 || !troubled.insert(request.mad.modifier()).second) {
        return ScriptedDevices::answer(request);
      }
      return random() % 2 == 0 ? Reply{false, request.mad}
                               : ScriptedDevices::answer(request, Mad::kBusy);
    };
    const auto replies = exchange_mads(devices, numbered_requests(1 + (seed * 5), 1 + seed), {});
    ASSERT_EQ(replies.size(), (1 + (seed * 5)) * (1 + seed));
    for (unsigned i = 0; i < replies.size(); ++i) {
      ASSERT_TRUE(replies[i].ok()) << "seed " << seed;
      ASSERT_EQ(replies[i].mad.get(Mad::kData, 4), i) << "seed " << seed;
    }
    EXPECT_LE(devices.most_to_one, in_flight::kToOneAgent);
    EXPECT_LE(devices.most_in_all, in_flight::kInAll);
  }
}

TEST(MadExchange, ADeviceThatIsGoneDoesNotCostEveryRequestsTries) {
  ScriptedDevices devices(1);
  devices.behave = [](const Request& request) {
    return request.lid == Lid{1} ? Reply{false, request.mad} : ScriptedDevices::answer(request);
  };
  const auto replies = exchange_mads(devices, numbered_requests(2, 72), {.tries = 3});
  EXPECT_EQ(std::ranges::count_if(replies, &Reply::ok), 72);
  EXPECT_LE(devices.sent[Lid{1}], 3 * in_flight::kToOneAgent);
}

TEST(MadExchange, KeepsTheStatusOfADeviceThatStaysBusyOrRefuses) {
  ScriptedDevices devices(1);
  devices.behave = [](const Request& request) {
    return ScriptedDevices::answer(request,
                                   request.lid == Lid{1} ? Mad::kBusy : Mad::kInvalidValue);
  };
  const auto replies = exchange_mads(devices, numbered_requests(2, 1), {});
  EXPECT_TRUE(replies[0].is_busy() && !replies[0].is_refusal());
  EXPECT_TRUE(replies[1].is_refusal());
  EXPECT_EQ(devices.sent[Lid{2}], 1);
  EXPECT_EQ(describe_status(replies[1].mad.status()), "status 0x1c (invalid value)");
}

TEST(MadExchange, FollowsARedirectionButNotInCircles) {
  const std::map<Lid, unsigned> targets{{Lid{1}, 9}, {Lid{2}, 2}, {Lid{3}, 0}};
  ScriptedDevices devices(1);
  devices.behave = [&](const Request& request) {
    if (request.lid == Lid{9} && request.redirection.queue_pair == 77) {
      return ScriptedDevices::answer(request);
    }
    Reply reply = ScriptedDevices::answer(request, Mad::kRedirect);
    reply.mad.put(Mad::kData + 28, 2, targets.at(request.lid));
    reply.mad.put(Mad::kData + 32, 4, 77);
    return reply;
  };
  const auto replies = exchange_mads(devices, numbered_requests(3, 1), {});
  EXPECT_TRUE(replies[0].ok() && replies[0].redirected);
  EXPECT_EQ(replies[1].mad.status(), Mad::kRedirect);
  EXPECT_EQ(replies[2].mad.status(), Mad::kRedirect);
}

}  // namespace
}  // namespace ibccsweep
