#include "results/index/log_reader.hpp"

#include <limits>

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
    const std::size_t lines = count_whole_lines();
    // Growing would hold the trials twice for a moment.
    parsed.results.trials.reserve(lines);
    seek(0);
    for (std::size_t number = 1; number <= lines && next_line(); ++number) {
      // A power cut can leave a block of zeros in the last record.
      if (number == lines && contains(line_, '\0')) break;
      check_version(number, load_line(number));
      parsed.whole_bytes += line_.size() + 1;
    }
  }

  /// Replaces one of the trials in `parsed` by the whole of its record.
  void complete(const Trial* trial) {
    const std::size_t index = trial - parsed.results.trials.data();
    const Place place = places_.at(index);
    seek(place.offset);
    try {
      if (!next_line()) throw Error("the log was cut");
      Trial whole = load_trial(json_.parse(line_));
      if (whole.number != trial->number) throw Error("the log was edited");
      parsed.results.trials[index] = std::move(whole);
    } catch (const std::exception&) {
      refuse_line(place.line);
    }
  }

  ParsedLog parsed;

 private:
  struct Place {
    std::size_t line = 0;
    std::size_t offset = 0;
  };

  std::size_t count_whole_lines() {
    std::size_t lines = 0;
    while (log_.ignore(std::numeric_limits<std::streamsize>::max(), '\n').good()) ++lines;
    check_stream();
    return lines;
  }

  void seek(std::size_t offset) {
    log_.clear();
    log_.seekg(static_cast<std::streamoff>(offset));
  }

  /// False if there is none with a newline.
  bool next_line() {
    std::getline(log_, line_);
    check_stream();
    return log_.good();
  }

  void check_stream() const {
    if (log_.bad()) throw_errno("cannot read " + file_.string());
  }

  /// Returns the version if the record is the header.
  std::optional<int> load_line(std::size_t number) {
    try {
      const JsonNode& record = json_.parse(line_);
      if (record.HasMember("trial")) {
        add_trial(record, number);
      } else if (record.HasMember("ibccsweep_index")) {
        return record["ibccsweep_index"].GetInt();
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
    const std::uint64_t run = record["run"].GetUint64();
    if (run < 1 || run > results.runs.size()) throw Error("a trial comes before its run");
    results.trials.push_back(outline_ ? outline_->load(record, results.runs[run - 1].space)
                                      : load_trial(record));
    if (outline_) places_.push_back({line, parsed.whole_bytes});
  }

  void check_version(std::size_t line, std::optional<int> version) const {
    if (line == 1 && !version) throw InputError("{} is not an index of ibccsweep", file_.string());
    if (version > kIndexVersion) {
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
};

}  // namespace

ParsedLog parse_log(std::istream& log, const Path& file, const TrialChooser& choose) {
  LogReader reader(log, file, choose != nullptr);
  reader.read_all();
  if (choose && !reader.parsed.results.runs.empty()) {
    for (const Trial* trial : choose(reader.parsed.results)) reader.complete(trial);
  }
  return std::move(reader.parsed);
}

}  // namespace ibccsweep
