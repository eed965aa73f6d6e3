#include "operate/tune/job_mix.hpp"

namespace ibccsweep::tuning {
namespace {

constexpr unsigned kTraits = 8;
constexpr unsigned kJobKinds = 8;
constexpr std::uint64_t kLeastBulkBytes = 64 << 10;

}  // namespace

void JobMixSource::redraw(JobMix& mix, Job& job, Trait trait) {
  switch (trait) {
    case Trait::kind:
      job.kind = static_cast<Job::Kind>(random_() % kJobKinds);
      break;
    case Trait::hosts:
      job.hosts = std::min(hosts_, one_of<std::size_t>({2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48}));
      break;
    case Trait::bytes:
      job.bytes = 1024 * one_of<std::uint64_t>({2, 16, 64, 128, 256, 512, 1024, 2048, 4096, 16384});
      break;
    case Trait::queue_pairs:
      job.queue_pairs = one_of<unsigned>({1, 1, 1, 2, 4, 8, 16, 32});
      break;
    case Trait::rest:
      job.rest = one_of<double>({0, 0, 0, 0.5, 1, 2, 4});
      break;
    case Trait::placement:
      mix.placement =
          one_of({Spacing::packed, Spacing::spread, Spacing::spread, Spacing::scattered});
      break;

    case Trait::guess:
      mix.guess = guesses_.empty() || one_of({false, true}) ? Guess::none
                                                            : guesses_[random_() % guesses_.size()];
      break;
    case Trait::seed:
      mix.seed = random_();
      break;
  }
  // Small messages are for jobs that compute. Bulk data goes to a server in large ones.
  if (job.kind == Job::Kind::incast || job.uses_storage()) {
    job.bytes = std::max(job.bytes, kLeastBulkBytes);
  }
}

JobMix JobMixSource::draw() {
  JobMix mix{std::vector<Job>(one_of<std::size_t>({1, 2, 2, 2}))};
  mix.is_hotspot = one_of({false, false, false, false, true});
  for (Job& job : mix.jobs) {
    for (unsigned trait = 0; trait < kTraits; ++trait) redraw(mix, job, static_cast<Trait>(trait));
  }
  // Most harm is done to a job beside a lasting hotspot, so half of all pairs are of that kind.
  if (Job& second = mix.jobs.back(); mix.jobs.size() > 1 && one_of({false, true})) {
    second.kind = one_of({Job::Kind::incast, Job::Kind::checkpoint});
    second.bytes = kLeastBulkBytes;
    second.rest = 0;
  }
  return mix;
}

JobMix JobMixSource::vary(JobMix mix) {
  for (int changes = one_of({1, 2}); changes > 0; --changes) {
    Job& job = mix.jobs[random_() % mix.jobs.size()];
    redraw(mix, job, static_cast<Trait>(random_() % kTraits));
  }
  return mix;
}

}  // namespace ibccsweep::tuning
