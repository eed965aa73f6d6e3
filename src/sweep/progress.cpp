#include "sweep/progress.hpp"

#include <algorithm>

#include "support/log.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace ibccsweep {

Progress::Progress(std::uint64_t left, std::uint64_t total)
    : done_before_(total - left),
      done_(done_before_),
      total_(total),
      visible_(can_redraw(Stream::err)) {
  draw();
}

Progress::~Progress() { log::set_status_line(""); }

void Progress::advance() {
  ++done_;
  latest_ = Clock::now();
  draw();
}

Seconds Progress::time_per_trial() const {
  return Seconds(latest_ - start_) /
         static_cast<double>(std::max<std::uint64_t>(done_ - done_before_, 1));
}

std::string Progress::text() const {
  std::string text = fmt::format("{}/{}", grouped(done_), grouped(total_));
  if (done_ == done_before_ || done_ >= total_) return text;
  const Seconds left = std::chrono::ceil<std::chrono::seconds>(time_per_trial() *
                                                               static_cast<double>(total_ - done_));
  return fmt::format("{}, {} left", text, format_duration(left));
}

void Progress::draw() const {
  if (!visible_) return;
  constexpr std::size_t kWidest = 40;
  const std::string label = text();
  const std::size_t columns = terminal_width(Stream::err);
  const std::size_t width = std::min(kWidest, columns - std::min(columns, label.size() + 4));
  const std::size_t filled = std::min(width, width * done_ / total_);
  log::set_status_line(
      fmt::format("[{}{}] {}", std::string(filled, '#'), std::string(width - filled, '.'), label));
}

}  // namespace ibccsweep
