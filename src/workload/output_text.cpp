#include "workload/output_text.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace ibccsweep {
namespace {

std::uint64_t length_of(const Path& file) {
  return ::lseek(open_file(file, O_RDONLY).get(), 0, SEEK_END);
}

}  // namespace

std::string read_ends(const Path& file) {
  constexpr std::uint64_t kEnd = 1 << 20;
  const std::uint64_t size = length_of(file);
  if (size <= 2 * kEnd) return read_part(file, 0, size);
  return read_part(file, 0, kEnd) + '\n' + read_part(file, size - kEnd, kEnd);
}

OutputText::OutputText(Path err, Path out)
    : err_(std::move(err)),
      out_(std::move(out)),
      err_size_(length_of(err_)),
      out_start_(err_size_ + (err_size_ > 0 && read_part(err_, err_size_ - 1, 1) != "\n" ? 1 : 0)),
      out_size_(length_of(out_)) {}

std::string OutputText::part(std::uint64_t offset, std::uint64_t length) const {
  std::string text = read_part(err_, offset, length);
  if (out_start_ > err_size_ && offset <= err_size_ && text.size() < length) text += '\n';
  return text + read_part(out_, offset - std::min(offset, out_start_), length - text.size());
}

std::optional<std::string> OutputText::last_match(const Pattern& pattern,
                                                  std::uint64_t part_size) const {
  for (std::uint64_t end = size(); end > 0; end -= std::min(end, part_size)) {
    const std::uint64_t start = end - std::min(end, part_size);
    const std::uint64_t lead = std::min(start, kOverlap);
    const std::string text = part(start - lead, lead + (end - start) + kOverlap);
    // A match that starts in the lead may have lost its beginning. The part before has it whole.
    const auto match = pattern.search_last(text, lead, lead + (end - start));
    if (match) return std::string(match->at(1));
  }
  return std::nullopt;
}

}  // namespace ibccsweep
