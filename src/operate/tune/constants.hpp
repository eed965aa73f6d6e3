#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "support/time.hpp"

// Every number that decides what `tune` tries and recommends. The values that a mechanism's
// parameters may take are in its own tuning.cpp, and the shapes of traffic are in job_mix.cpp.
namespace ibccsweep::tuning {

// What counts

/// A remedy must make some target faster by this share to be worth a change to a fabric.
inline constexpr double kWorthAChange = 0.1;
/// Remedies whose gains are within this share are as good, since the model cannot tell them apart.
inline constexpr double kAsGood = 0.05;
/// A time that grows by less than this is no loss: it is below what one switch adds to a message.
inline constexpr double kNegligibleMicroseconds = 1;
/// Jobs and storage get equal turns, so on a link that both fill, each keeps half of its speed. A
/// short burst keeps a little less, since it also waits for the other lane's turn at each hop.
inline constexpr double kLaneShare = 0.4;
/// An effect of this share is far beyond chance. It shows that CC acts, makes a job that today's CC
/// slows a target, and earns a setting that has failed a row among the options.
inline constexpr double kClearEffect = 0.25;

// How long a scenario is simulated

/// A first look sends about this many packets, which takes some 20 ms of processor time.
inline constexpr double kPacketsPerLook = 60'000;
/// It also lasts at least this many packet times, in which DCQCN cuts and recovers many times.
inline constexpr double kLeastPacketTimes = 1500;
/// And it holds this many rounds of the slowest job, so that some end even beside a hotspot.
inline constexpr double kLeastRounds = 4;
/// A loss that a first look shows may be chance, so it gets a look of this many times the length.
/// The figures of an answer come from such looks too.
inline constexpr unsigned kAnswerLength = 4;
/// Losses of this many tolerances are beyond chance in those two looks. A first one scatters by up
/// to 10%.
inline constexpr std::array<double, 2> kCertainLoss{7, 2.5};
/// A loss that is still in doubt is repeated with other random pauses, until its mean is two
/// standard errors from the tolerance. The search stops at the first of these numbers, and all else
/// at the second.
inline constexpr std::array<unsigned, 2> kRepeatsInDoubt{3, 16};
/// No longer look sends more packets than this, which takes about half a second.
inline constexpr double kMostPackets = 2e6;
/// The user's own traffic is scaled down until a first look sends no more than this, in about a
/// second.
inline constexpr double kMostPacketsOfOwn = 4e6;
/// Real policies settle only after several 100 ms, so today's may send this many packets to settle.
inline constexpr double kPacketsToSettle = 12e6;
/// A settled figure replaces that of the usual look only if they differ by more than chance.
inline constexpr double kUnsettledBy = 0.1;

// The scenarios

/// The senders of the usual hotspot and of a wide one, which is about a leaf switch's worth.
inline constexpr std::size_t kSmallHotspot = 6;
inline constexpr std::size_t kWideHotspot = 24;
/// Hosts have about 8 ranks under GPU jobs, and 32 or more under CPU jobs.
inline constexpr std::array<unsigned, 2> kRanksPerHost{8, 32};
/// A slow host takes in this share of its link's rate, as with a bus of the generation before.
inline constexpr double kSlowHostShare = 0.5;
/// A short hotspot lasts this many packet times, which is about a millisecond at HDR.
inline constexpr double kShortHotspot = 6000;
/// Traffic "of the whole fabric" has at most this many hosts, which bounds the time for any fabric.
inline constexpr std::size_t kWidestJob = 256;

// The search

/// The default budgets. A small fabric has fewer kinds of congestion to learn.
inline constexpr unsigned kSmallFabricHosts = 16;
inline constexpr unsigned kSmallFabricBudget = 150;
inline constexpr unsigned kUsualBudget = 500;
/// A trial of the budget pays for this many hops of packets, with those of attacks. So heavy
/// traffic gets fewer trials.
inline constexpr std::uint64_t kHopsPerTrial = 2'000'000;
/// So many settings are tried at once. It is fixed, so that the answer is the same on any machine.
inline constexpr std::size_t kBatch = 8;
/// New settings descend from this many of the best.
inline constexpr std::size_t kParents = 4;
/// The search aims at this share of the tolerance, since an attack will find a greater loss.
inline constexpr double kAimedShare = 0.5;
/// Each point of loss beyond that aim costs as much as a tenth of the gain.
inline constexpr double kLossPenalty = 10;
/// Settings that do nothing lose nothing, and would crowd out those that only need mending. So
/// below this gain, the score falls this many times as steeply.
inline constexpr double kWantedFactor = 1.5;
inline constexpr double kIdlePenalty = 3;
/// Each value outside all real policies costs as much as 1% of the gain, which decides only ties.
inline constexpr double kUnpublishedPenalty = 0.01;
/// These shares of the budget go to the search before the first attack, and after each that
/// succeeds.
inline constexpr double kFirstSearchShare = 0.1;
inline constexpr double kNextSearchShare = 0.1;

// The attack

/// An attack draws two mixes of jobs for each trial of the budget, within these limits.
inline constexpr unsigned kLeastDraws = 48;
inline constexpr unsigned kMostDraws = 400;
/// This share of them are variations of the most harmful so far. The rest are drawn afresh.
inline constexpr double kVariedShare = 0.25;
/// A mix whose first look would send more packets than this is drawn again.
inline constexpr double kMostPacketsOfMix = 250'000;
/// Slow harm does not show in a first look, so this many of the worst mixes get a longer one.
inline constexpr std::size_t kSuspects = 6;
/// After the search's budget is spent, this many more leaders may be attacked.
inline constexpr unsigned kLastAttacks = 3;

// On a site

/// The test of whether CC acts has this many rounds, so it takes 6 trials, or 9 if CC is on today.
inline constexpr unsigned kRoundsToSeeCcAct = 3;
/// The trials of a search have at most this many targets and guards, and those of the last stage
/// half as many again.
inline constexpr std::size_t kSiteScenarios = 4;
/// In a search, each scenario sends for this long. CC settles within a second.
inline constexpr Seconds kBriefSending{2};
/// These are guesses at what a real site takes to start a scenario, and to apply and verify
/// settings.
inline constexpr Seconds kTimeToLaunch{2};
inline constexpr Seconds kTimeToApply{10};
/// A batch of the site's search has this many settings, and there are this many batches at most.
inline constexpr std::size_t kSiteBatch = 8;
inline constexpr std::size_t kSiteBatches = 4;
/// The search may take this share of `--for`. The rest is for the repeats.
inline constexpr double kSiteSearchShare = 0.35;
/// A single measured trial scatters, so the site's search counts only losses beyond this share.
inline constexpr double kSingleTrialScatter = 0.08;
/// The model is trusted once it explains this share of what candidates did that it had not seen.
inline constexpr double kTrusted = 0.8;
/// The devices' buffer, threshold and delay are sought up to this factor from the guesses.
inline constexpr double kWidestMisguess = 4;
/// The finalists are judged after each of these numbers of rounds, until the judge can tell. The
/// last is enough for trials that scatter by 3%, as tests/operate/findings_test.cpp shows.
inline constexpr std::array<unsigned, 5> kRoundsToJudgeAfter{3, 5, 8, 13, 21};

}  // namespace ibccsweep::tuning
