#include "results/index/log_reader.hpp"

#include <algorithm>
#include <utility>

#include "results/index/record_loader.hpp"
#include "results/index/records.hpp"

namespace ibccsweep {
namespace {

class LogReader {
 public:
  LogReader(std::istream& log, const Path& file, bool in_outline) : log_(log), file_(file) {
    if (in_outline) outline_.emplace();
  }

  void read_all() {
    log_.seekg(0, std::ios::end);
    size_ = static_cast<std::size_t>(std::max<std::streamoff>(log_.tellg(), 0));
    log_.seekg(0);
    for (std::size_t number = 1; next_line(); ++number) {
      // A power cut can leave a block of zeros in the last record.
      if (line_.find('\0') != std::string::npos) {
        if (next_line()) refuse_line(number);
        break;
      }
      check_version(number, load_line(number));
      parsed.whole_bytes = offset_;
    }
  }

  /// Replaces those of the trials in `parsed` by the whole of their records.
  void complete(std::vector<const Trial*> trials) {
    std::ranges::sort(trials);
    trials.erase(std::ranges::unique(trials).begin(), trials.end());
    for (const Trial* trial : trials) {
      const std::size_t index = trial - parsed.results.trials.data();
      parsed.results.trials[index] = reload(places_.at(index), trial->number);
    }
  }

  ParsedLog parsed;

 private:
  struct Place {
    std::size_t line = 0;
    std::size_t offset = 0;
  };

  /// False if there is none that was whole when reading began.
  bool next_line() {
    std::getline(log_, line_);
    if (log_.bad()) throw_errno("cannot read " + file_.string());
    offset_ += line_.size() + 1;
    return log_.good() && offset_ <= size_;
  }

  Trial reload(Place place, std::uint64_t number) {
    log_.clear();
    if (place.offset != offset_) {  // seeking drops the stream's buffer
      offset_ = place.offset;
      log_.seekg(static_cast<std::streamoff>(offset_));
    }
    try {
      if (next_line()) {
        if (Trial trial = load_trial(json_.parse(line_)); trial.number == number) return trial;
      }
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception&) {
      refuse_line(place.line);
    }
    throw Error("{} was changed while it was read; try again", file_.string());
  }

  /// A vector that grows holds its trials twice for a moment, and room that is never used costs no
  /// memory. So once there is a sample, this asks for twice what the rest of the log should need.
  void make_room() {
    constexpr std::size_t kSample = 1024;
    std::vector<Trial>& trials = parsed.results.trials;
    if (trials.size() < trials.capacity() || trials.size() < kSample) return;
    const std::size_t bytes_each = offset_ / trials.size();
    trials.reserve(trials.size() + kSample + (2 * (size_ - offset_) / bytes_each));
  }

  /// Returns the version if the record is the header.
  std::optional<std::uint64_t> load_line(std::size_t number) {
    try {
      const JsonNode& record = json_.parse(line_);
      if (record.find("trial") != nullptr) {
        add_trial(record, number);
      } else if (const JsonNode* version = record.find("ibccsweep_index")) {
        return version->count();
      } else {
        parsed.results.runs.push_back(load_run(record));
      }
      return std::nullopt;
    } catch (const std::bad_alloc&) {
      throw;  // the record is not at fault, and must not be deleted
    } catch (const std::exception&) {
      refuse_line(number);
    }
  }

  void add_trial(const JsonNode& record, std::size_t line) {
    Results& results = parsed.results;
    const std::uint64_t run = record.at("run").count();
    if (run < 1 || run > results.runs.size()) throw Error("a trial comes before its run");
    make_room();
    results.trials.push_back(outline_ ? outline_->load(record, results.runs[run - 1].space)
                                      : load_trial(record));
    if (outline_) places_.push_back({line, parsed.whole_bytes});
  }

  void check_version(std::size_t line, std::optional<std::uint64_t> version) const {
    if (line == 1 && !version) throw InputError("{} is not an index of ibccsweep", file_.string());
    if (std::cmp_greater(version.value_or(0), kIndexVersion)) {
      throw InputError("{} is of format {}, and this ibccsweep reads up to {}; use a newer one",
                       file_.string(), version.value_or(0), kIndexVersion);
    }
  }

  [[noreturn]] void refuse_line(std::size_t line) const {
    throw InputError("{}:{}: this record is damaged; delete the line to go on without it",
                     file_.string(), line);
  }

  std::istream& log_;
  const Path& file_;
  std::optional<OutlineLoader> outline_;
  std::vector<Place> places_;  ///< of each trial, when reading in outline
  JsonReader json_;
  std::string line_;
  std::size_t size_ = 0;    ///< of the log, when reading began
  std::size_t offset_ = 0;  ///< of the next line
};

}  // namespace

ParsedLog parse_log(std::istream& log, const Path& file, const TrialChooser& choose) {
  LogReader reader(log, file, choose != nullptr);
  reader.read_all();
  if (choose && !reader.parsed.results.runs.empty()) {
    reader.complete(choose(reader.parsed.results));
  }
  return std::move(reader.parsed);
}

}  // namespace ibccsweep
