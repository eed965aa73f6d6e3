#include "operate/tune/attack.hpp"

#include "operate/tune/constants.hpp"
#include "operate/tune/in_parallel.hpp"

namespace ibccsweep::tuning {
namespace {

void sort_by_loss(std::vector<Harm>& harms) {
  std::ranges::stable_sort(harms, std::greater(),
                           [](const Harm& harm) { return loss_of(harm.worst); });
}

/// Draws until a mix fits the fabric, and is cheap enough to simulate.
Harm draw_mix(const std::function<JobMix()>& draw, const ScenarioBuilder& builder,
              const std::string& name) {
  // With a small MTU of the site's, few mixes may be that cheap, so the limit rises with each try.
  double limit = kMostPacketsOfMix * builder.devices().slowness;
  while (true) {
    Harm harm{draw()};
    harm.scenario = builder.from_mix(harm.mix, name);
    harm.scenario.origin = Scenario::Origin::attack;
    if (!harm.scenario.flows.empty() && harm.scenario.packets <= limit) return harm;
    limit *= 1.02;
  }
}

}  // namespace

AttackResult attack(const Remedy& remedy, const Appraiser& appraiser,
                    const ScenarioBuilder& builder, unsigned number, unsigned draws) {
  JobMixSource source = builder.mixes(number);
  AttackResult result;
  std::vector<Harm>& harms = result.worst;
  const auto has_succeeded = [&] {
    return !harms.empty() && loss_of(harms.front().worst) > appraiser.tolerance();
  };
  while (result.tried < draws && !has_succeeded()) {
    const bool varies = result.tried >= (1 - kVariedShare) * draws;
    std::vector<Harm> batch;
    while (batch.size() < 2 * kBatch) {
      const auto draw = [&] {
        return varies ? source.vary(harms[batch.size() % harms.size()].mix) : source.draw();
      };
      batch.push_back(draw_mix(draw, builder, fmt::format("attack{}_{}", number, ++result.tried)));
    }
    const auto found = in_parallel<Changes>(batch.size(), [&](std::size_t place) {
      return appraiser.confirmed(remedy, batch[place].scenario);
    });
    for (std::size_t place = 0; place < batch.size(); ++place) {
      harms.push_back({batch[place].mix, batch[place].scenario, worst_of(found[place])});
      result.most_room = most_room_made({result.most_room, most_room_made(found[place])});
    }
    sort_by_loss(harms);
    harms.resize(kSuspects);
  }
  if (has_succeeded()) return result;

  harms = in_parallel<Harm>(harms.size(), [&](std::size_t place) {
    const Harm& first = harms[place];
    return Harm{first.mix, first.scenario,
                worst_of(appraiser.confirmed(remedy, first.scenario, kAnswerLength)), true};
  });
  sort_by_loss(harms);
  return result;
}

}  // namespace ibccsweep::tuning
