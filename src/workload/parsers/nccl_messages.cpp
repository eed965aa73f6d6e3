#include "workload/parsers/nccl_messages.hpp"

#include <set>

#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

/// A line that ends in a message, such as `      -1n1:4100:4188 [0] NCCL INFO Connected all trees`.
struct NcclMessageLine {
  std::string_view before;  ///< all that comes before the word and the message's timestamp
  std::string_view word;    ///< `-1n1`: the host's name, and whatever it has run into
  std::string_view process;
  bool has_timestamp = false;

  static std::optional<NcclMessageLine> find(std::string_view line) {
    static const Pattern message(
        R"((\[[\d:.T -]{8,}\] )?([^ #|:\[\]]+):(\d+):\d+ (?:\[-?\d+\] (?:\S+ ){0,2})?)"
        R"(NCCL (?:INFO|WARN|TRACE|CALL)\b)");
    const auto found = message.search(line);
    if (!found) return std::nullopt;
    const auto& group = *found;
    return NcclMessageLine{line.substr(0, group[0].data() - line.data()), group[2], group[3],
                           !group[1].empty()};
  }

  /// Some launchers leave a blank after their tag.
  [[nodiscard]] bool starts_the_line() const { return before.empty() || before == " "; }
};

/// The hosts that a log names, in its list of ranks or at the start of a message's line.
class NcclHosts {
 public:
  explicit NcclHosts(const Lines& lines) {
    static const Pattern rank(R"(^ *# +Rank +\d+ .*?Pid +(\d+) +on +(\S+))");
    for (const auto line : lines) {
      if (const auto found = rank.search(line)) {
        // NCCL cuts a name at its first dot.
        for (const auto host : {found->at(2), split(found->at(2), '.').front()}) {
          of_ranks_.insert(host);
          by_process_[found->at(1)].insert(host);
        }
      } else if (const auto message = NcclMessageLine::find(line)) {
        if (message->has_timestamp || message->starts_the_line()) logged_.insert(message->word);
      }
    }
  }

  /// Returns the part of the message's word that comes before the name of a known host.
  /// `is_in_row` says that a row, or another line, has begun before the word.
  [[nodiscard]] std::optional<std::string_view> text_before_host(const NcclMessageLine& message,
                                                                 bool is_in_row) const {
    if (message.has_timestamp) return "";
    // One name may end in another, as 110-0-0-1 does in 10-0-0-1. The process id tells them apart.
    if (const auto hosts = by_process_.find(message.process); hosts != by_process_.end()) {
      if (const auto text = before_longest(message.word, hosts->second)) return text;
    }
    if (!is_in_row) return "";
    const auto text = before_longest(message.word, of_ranks_);
    return text ? text : before_longest(message.word, logged_);
  }

 private:
  using Names = std::set<std::string_view>;

  static std::optional<std::string_view> before_longest(std::string_view word, const Names& names) {
    constexpr std::size_t kLongestName = 255;
    for (std::size_t at = word.size() - std::min(word.size(), kLongestName); at < word.size();
         ++at) {
      if (names.contains(word.substr(at))) return word.substr(0, at);
    }
    return std::nullopt;
  }

  std::map<std::string_view, Names> by_process_;
  Names of_ranks_;
  Names logged_;
};

/// Guesses the cell at the start of `word`, for a host that the log names nowhere else.
std::optional<std::string_view> guess_cell(std::string_view word, BenchmarkOutput& output) {
  // nccl-tests pauses after a row's root and after each count of wrong values. Their usual cells
  // cannot be the start of a longer one.
  static const Pattern usual_cell(R"(^(-1|0|N/A)[^.])");
  // A container is named by twelve hexadecimal digits, and most other hosts start with a letter.
  static const Pattern other_cell(R"(^(?:(.*)[0-9a-f]{12}$|([\d.]*)[A-Za-z]))");
  if (const auto found = usual_cell.search(word)) return found->at(1);
  const auto found = other_cell.search(word);
  if (!found) return std::nullopt;
  const std::string_view cell = word.substr(0, found->at(1).size() + found->at(2).size());
  output.warn(fmt::format(
      "an NCCL log message interrupts a line at \"{}\", and \"{}\" was taken as a guess for its "
      "host's name; set NCCL_DEBUG_FILE to keep such messages out of the output",
      printable(word), printable(word.substr(cell.size()))));
  return cell;
}

}  // namespace

std::string without_nccl_messages(std::string_view text, BenchmarkOutput& output) {
  if (text.find(" NCCL ") == std::string_view::npos) return std::string(text);
  const Lines lines = split(text, '\n');
  const NcclHosts hosts(lines);
  std::string kept;
  for (const std::string_view& line : lines) {
    const auto message = NcclMessageLine::find(line);
    std::optional<std::string_view> cell;
    if (message) {
      const bool is_in_row = !message->starts_the_line() || (!kept.empty() && kept.back() != '\n');
      cell = hosts.text_before_host(*message, is_in_row);
      if (!cell) cell = guess_cell(message->word, output);
      if (cell && (is_in_row || !cell->empty())) kept.append(message->before).append(*cell);
    }
    if (!cell) kept.append(line).append(&line == &lines.back() ? "" : "\n");
  }
  // A warning starts with a line break of its own, which is now all that divides its row.
  static const Pattern halves(R"((?m)^( *\d+ +\d+ +[a-z][\w .+/-]*)\n+( +[\d.e+]+ +\d+\.\d+ ))");
  return halves.replace(std::move(kept), R"(\1\2)");
}

}  // namespace ibccsweep
