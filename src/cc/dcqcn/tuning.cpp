#include "cc/dcqcn/parts.hpp"

namespace ibccsweep::dcqcn {

namespace {

/// Searches on EDR, HDR and NDR fabrics ended near these three kinds of settings, which a search of
/// few trials often misses. The values are in the order of the axes.
void add_first_guesses(TuningSpace& space, double packet_us, double megabits) {
  for (const double mark_min : {8192, 24576, 49152}) {
    const std::vector<std::vector<double>> guesses{
        {mark_min, 102400, 2, 48 * packet_us, 96 * packet_us, 48 * packet_us, 64, megabits / 300,
         megabits / 20, 5, 0},
        {mark_min, 204800, 5, 48 * packet_us, 48 * packet_us, 48 * packet_us, 16, megabits / 2700,
         megabits / 20, 3, 0},
        {mark_min, 409600, 10, 48 * packet_us, 24 * packet_us, 12 * packet_us, 256, megabits / 300,
         megabits / 1600, 1, 1}};
    for (const std::vector<double>& guess : guesses) {
      std::vector<std::size_t>& places = space.first_guesses.emplace_back();
      for (const Axis& axis : space.axes) {
        places.push_back(place_nearest(axis.values, guess.at(places.size())));
      }
    }
  }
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
  const auto times = [&](double packets, int count) {
    return geometric_values(packets * packet_us, 2, count, 131071);
  };
  const auto of = Value::of;
  TuningSpace space{.settings = {{"enable", of(1)},
                                 {"enable_notify", of(1)},
                                 {"enable_react", of(1)},
                                 {"mode", of(0)},
                                 {"aqs_weight", of(0)},
                                 {"rpg_gd", of(11)},
                                 {"rpg_min_dec_fac", of(50)},
                                 {"rpg_max_rate", of(0)},
                                 {"rpg_min_rate", of(std::round(std::max(megabits / 1000, 1.0)))},
                                 {"rate_to_set_on_first_cnp", of(std::round(megabits))},
                                 {"rpg_byte_reset", of(524287)},
                                 {"dce_tcp_g", of(1019)},
                                 {"min_time_between_cnps", of(0)},
                                 {"enable_clamp_tgt_rate_after_time_inc", of(1)}},
                    .axes = {{"mark_min", listed_values({8, 16, 24, 32, 48}, 1024)},
                             {"mark_max", listed_values({64, 100, 200, 400}, 1024)},
                             {"mark_percent", listed_values({2, 5, 10, 25, 50, 100})},
                             {"rate_reduce_monitor_period", times(12, 6)},
                             {"rpg_time_reset", times(24, 6)},
                             {"dce_tcp_rtt", geometric_values(3 * packet_us, 4, 4, 131071)},
                             {"initial_alpha_value", listed_values({16, 64, 256, 1023})},
                             {"rpg_ai_rate", geometric_values(megabits / 8000, 3, 5, 65535)},
                             {"rpg_hai_rate", geometric_values(megabits / 1600, 3, 5, 65535)},
                             {"rpg_threshold", listed_values({1, 3, 5})},
                             {"enable_clamp_tgt_rate", listed_values({0, 1})}}};
  add_first_guesses(space, packet_us, megabits);
  return space;
}

}  // namespace ibccsweep::dcqcn
