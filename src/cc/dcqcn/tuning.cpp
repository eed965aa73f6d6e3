#include "cc/dcqcn/parts.hpp"

namespace ibccsweep::dcqcn {

namespace {

/// The place on each axis that is nearest to these values, which are in the order of the axes.
Candidate nearest(const TuningSpace& space, const std::vector<double>& values) {
  Candidate places;
  for (const Axis& axis : space.axes) {
    places.push_back(place_nearest(axis.values, values.at(places.size())));
  }
  return places;
}

/// Long searches on EDR and HDR fabrics ended near these settings, which a short one would miss. In
/// all of them a sender recovers by the bytes that it sends, so one that was hardly slowed is back
/// at once. The first rows cut by a few percent at a time. They harm least, and tame only senders
/// with few queue pairs. The last rows tame 32 each, and slow some jobs that send in lockstep.
void add_first_guesses(TuningSpace& space, double packet_us, double megabits) {
  const double p = packet_us;
  const double m = megabits;
  // clang-format off
  const std::vector<std::vector<double>> guesses{
    // min    max     %   period  timer     rtt      g     alpha gd  dec ai         hai      phase bytes clamps floor  average gap
        {8192,   1e6,    52, 24 * p, 800 * p,  36 * p,  1019, 256,  12, 97, m / 330,   m / 6.5, 12,   64,   1, 1, m / 32,  2, 4, 4},
    {8192,   1e6,    52, 24 * p, 800 * p,  36 * p,  1019, 256,  12, 95, m / 800,   m / 6.5, 12,   64,   1, 1, m / 128, 2, 4, 4},
    {8192,   1e6,   100, 24 * p, 800 * p,  36 * p,  1019, 256,  12, 97, m / 2000,  m / 6.5, 20,   64,   1, 1, m / 128, 2, 4, 0},
    {8192,   614400, 100, 12 * p, 800 * p, 36 * p,  1019, 256,  12, 95, m / 330,   m / 6.5, 12,   64,   1, 1, m / 64,  2, 4, 0},
    {98304,  409600, 25, 24 * p, 50 * p,   320 * p, 1019, 256,  12, 90, m / 12800, m / 16,  5,    64,   1, 1, m / 128, 0, 4, 4},
    {8192,   409600, 1,  24 * p, 2400 * p, 36 * p,  1019, 1023, 12, 75, m / 52,    m / 40,  2,    64,   0, 0, m / 64,  2, 4, 0},
    {8192,   409600, 1,  24 * p, 2400 * p, 36 * p,  1019, 1023, 12, 90, m / 52,    m / 40,  8,    64,   0, 0, m / 512, 2, 4, 0},
    {8192,   409600, 10, 48 * p, 290 * p,  320 * p, 1019, 1023, 12, 50, m / 32000, m / 256, 2,    128,  0, 1, m / 512, 2, 4, 4}};
  // clang-format on
  for (const auto& guess : guesses) space.first_guesses.push_back(nearest(space, guess));
  // The first again, for switches whose queues are shorter.
  for (const double scale : {0.5, 0.25}) {
    std::vector<double> guess = guesses.front();
    guess[1] *= scale;
    space.first_guesses.push_back(nearest(space, guess));
  }
}

/// The values of two real sites' policies, and RoCE's defaults in NVIDIA's manuals.
std::map<std::string, std::pair<double, double>> published_ranges() {
  return {{"mark_min", {51200, 51200}},
          {"mark_max", {409600, 839680}},
          {"mark_percent", {52, 100}},
          {"rate_reduce_monitor_period", {2, 64}},
          {"rpg_time_reset", {300, 328}},
          {"dce_tcp_rtt", {1, 5}},
          {"dce_tcp_g", {1019, 1023}},
          {"initial_alpha_value", {5, 1023}},
          {"rpg_gd", {11, 12}},
          {"rpg_min_dec_fac", {50, 50}},
          {"rpg_ai_rate", {5, 9}},
          {"rpg_hai_rate", {50, 69}},
          {"rpg_threshold", {1, 5}},
          {"rpg_byte_reset", {32767, 184320}},
          {"enable_clamp_tgt_rate_after_time_inc", {1, 1}},
          {"rpg_min_rate", {1, 1}},
          {"rate_to_set_on_first_cnp", {0, 122880}},
          {"aqs_weight", {4, 4}},
          {"aqs_time", {10, 10}},
          {"min_time_between_cnps", {3, 4}}};
}

}  // namespace

SearchGuide::Traits traits_of(const Values& values, const Basis& /*basis*/) {
  // A value that the campaign leaves to the policy is the same for all points, so any will do.
  const auto number = [&](const char* name) {
    return find_in(values, name).value_or(Value()).number.value_or(1);
  };
  // A cut comes at most once in a period, and starts the timer of the next increase anew. The log
  // of the ratio of the two times decides whether a sender slows down too little, enough or too
  // much.
  constexpr double kStoppedTimer = 1 << 17;
  const double increase = number("rpg_time_reset") > 0 ? number("rpg_time_reset") : kStoppedTimer;
  return {.features = {std::log2(increase / std::max(number("rate_reduce_monitor_period"), 1.0))},
          .is_inert =
              number("enable") == 0 || number("enable_notify") == 0 || number("enable_react") == 0};
}

TuningSpace space_for(const TuningScale& scale) {
  const double packet_us = scale.packet_time().count() * 1e6;
  const double megabits = scale.link.count() * 1000;
  const auto times = [&](double packets, double factor, int count) {
    return geometric_values(packets * packet_us, factor, count, 131071);
  };
  const auto of = Value::of;
  TuningSpace space{
      .settings = {{"enable", of(1)},
                   {"enable_notify", of(1)},
                   {"enable_react", of(1)},
                   {"mode", of(0)},
                   {"rpg_max_rate", of(0)},
                   {"rate_to_set_on_first_cnp", of(std::round(megabits))}},
      .axes = {{"mark_min",
                listed_values({4, 8, 16, 24, 32, 50, 64, 96, 128, 192, 256, 384, 512}, 1024)},
               {"mark_max",
                listed_values({16, 32, 64, 100, 128, 160, 200, 280, 400, 600, 820, 1000}, 1024)},
               {"mark_percent", listed_values({1, 2, 5, 10, 25, 52, 100})},
               {"rate_reduce_monitor_period", times(6, 2, 8)},
               {"rpg_time_reset", times(12, 1.7, 14)},
               {"dce_tcp_rtt", times(4, 3, 6)},
               {"dce_tcp_g", listed_values({896, 1019, 1023})},
               {"initial_alpha_value", listed_values({5, 16, 64, 256, 1023})},
               {"rpg_gd", listed_values({10, 11, 12})},
               {"rpg_min_dec_fac", listed_values({50, 75, 85, 90, 93, 95, 97, 98})},
               {"rpg_ai_rate", geometric_values(megabits / 32000, 2.5, 10, 65535)},
               {"rpg_hai_rate", geometric_values(megabits / 4000, 2.5, 8, 65535)},
               {"rpg_threshold", listed_values({1, 2, 3, 5, 8, 12, 20, 31})},
               {"rpg_byte_reset", listed_values({64, 128, 256, 1024, 4096, 32767})},
               {"enable_clamp_tgt_rate", listed_values({0, 1})},
               {"enable_clamp_tgt_rate_after_time_inc", listed_values({0, 1})},
               {"rpg_min_rate", geometric_values(megabits / 2048, 2, 10, 524287)},
               {"aqs_weight", listed_values({0, 2, 4, 6})},
               {"aqs_time", listed_values({4, 6, 8, 10})},
               {"min_time_between_cnps", listed_values({0, 4})}},
      .ordered_axes = std::pair(0, 1),
      .published = published_ranges(),
      .notice_level_parameter = "cnp_sl"};
  add_first_guesses(space, packet_us, megabits);
  // It marks at once, cuts often and deep, and hardly recovers.
  space.harshest = nearest(
      space, {0, 0, 100, 0, 1e6, 1e6, 1023, 1023, 11, 50, 0, 0, 5, 524287, 1, 1, 0, 0, 4, 0});
  return space;
}

}  // namespace ibccsweep::dcqcn
